//! Sums in the registers of a warp, and `mma.sync`, which adds to them.

#[cfg(target_os = "cuda")]
use core::arch::asm;
use cuda_std::gpu_only;

use super::fragment::{FragmentA, FragmentB, SIDE, line_and_place};
use crate::half::{Half, Pair};
use crate::view2::View2Mut;
use crate::{unroll, warp};

/// A lane's four elements of each 16 x 8 block.
///
/// An array's length cannot be computed from a const parameter, so this has room for 256 columns.
/// The blocks that are never used take no register.
pub(super) type Blocks = [[f32; 4]; 32];

/// A value for each of the two rows in which a lane holds elements: `lane / 4` and 8 rows below it.
pub type PerRow = [f32; 2];

/// 16 x `COLS` floats in the registers of a warp. `COLS` is a multiple of 16, up to 256.
///
/// Lane 5 holds columns 2, 3, 10, 11, 18, 19 and so on, of rows 1 and 9. It stays in registers only
/// if each index of a fragment is a constant, so use [`unroll!`](crate::unroll).
#[derive(Clone, Copy)]
pub struct Accumulator<const COLS: u32>(pub(super) Blocks);

impl<const COLS: u32> Accumulator<COLS> {
    /// All zeros.
    #[inline(always)]
    pub const fn zero() -> Self {
        const {
            assert!(
                COLS % SIDE == 0 && COLS <= 256,
                "an accumulator has a multiple of 16 columns, up to 256"
            )
        };
        // One constant, since the compiler would fill an array of copies in a loop.
        Self(const { [[0.0; 4]; 32] })
    }

    /// Adds `a * b` to the columns from `16 * j` on.
    #[inline(always)]
    pub fn add_product<T: Half>(&mut self, j: u32, a: FragmentA<T>, b: FragmentB<T>) {
        assert!(j < COLS / SIDE, "the accumulator has no such columns");
        mma(&mut self.0[2 * j as usize], a.0, [b.0[0], b.0[1]]);
        mma(&mut self.0[2 * j as usize + 1], a.0, [b.0[2], b.0[3]]);
    }

    /// Rounds the columns from `16 * j` on, to be a factor. No value leaves its lane.
    #[inline(always)]
    pub fn fragment<T: Half>(&self, j: u32) -> FragmentA<T> {
        assert!(j < COLS / SIDE, "the accumulator has no such columns");
        let ([a, b, c, d], [e, f, g, h]) = (self.0[2 * j as usize], self.0[2 * j as usize + 1]);
        FragmentA([
            Pair::narrow([a, b]),
            Pair::narrow([c, d]),
            Pair::narrow([e, f]),
            Pair::narrow([g, h]),
        ])
    }

    /// Rounds all of it, to `COLS / 16` fragments.
    #[inline(always)]
    pub fn fragments<T: Half, const COUNT: usize>(&self) -> [FragmentA<T>; COUNT] {
        const { assert!(COUNT as u32 * SIDE == COLS, "a fragment has 16 columns") };
        let mut fragments = const { [FragmentA::ZERO; COUNT] };
        unroll!(for j in 0..COUNT {
            fragments[j] = self.fragment(j as u32);
        });
        fragments
    }

    /// Replaces each element by `change(row, col, element)`.
    #[inline(always)]
    pub fn map(&mut self, change: impl Fn(u32, u32, f32) -> f32) {
        let (row, col) = line_and_place();
        unroll!(for block in 0..COLS / 8 {
            unroll!(for i in 0..4u32 {
                let element = &mut self.0[block as usize][i as usize];
                *element = change(row + i / 2 * 8, col + 8 * block + i % 2, *element);
            });
        });
    }

    /// Replaces each element by `change(element, its row's value)`.
    #[inline(always)]
    pub fn map_rows<V: Copy>(&mut self, values: [V; 2], change: impl Fn(f32, V) -> f32) {
        unroll!(for block in 0..COLS as usize / 8 {
            unroll!(for i in 0..4usize {
                self.0[block][i] = change(self.0[block][i], values[i / 2]);
            });
        });
    }

    /// Multiplies each row by its factor. If all the warp's factors are 1, that costs only a vote.
    #[inline(always)]
    pub fn scale_rows(&mut self, factors: PerRow) {
        if warp::vote_ballot((factors[0] != 1.0) | (factors[1] != 1.0)) != 0 {
            self.map_rows(factors, |element, factor| element * factor);
        }
    }

    /// Combines `start` with this lane's own elements of each row. [`across_lanes`](Self::across_lanes)
    /// finishes the job.
    #[inline(always)]
    pub fn fold_rows(&self, start: PerRow, combine: impl Fn(f32, f32) -> f32) -> PerRow {
        let mut values = start;
        unroll!(for block in 0..COLS as usize / 8 {
            let [a, b, c, d] = self.0[block];
            values = [
                combine(values[0], combine(a, b)),
                combine(values[1], combine(c, d)),
            ];
        });
        values
    }

    /// Combines the values of the four lanes that share each row, and gives all four the result.
    #[inline(always)]
    pub fn across_lanes(mut values: PerRow, combine: impl Fn(f32, f32) -> f32) -> PerRow {
        unroll!(for mask in 1..=2u32 {
            let other = warp::shfl_bfly(values, mask, warp::SIZE - 1);
            values = [combine(values[0], other[0]), combine(values[1], other[1])];
        });
        values
    }

    /// Rounds it and writes it at `corner`. Elements past the edges are dropped.
    #[inline(always)]
    pub fn store<T: Half>(&self, to: &mut View2Mut<T>, corner: (u32, u32)) {
        let (row, col) = line_and_place();
        let (rows_left, cols_left) = to.left_from(corner);
        let odd = (to.as_ptr() as u32 / 2) | to.pitch() | corner.1;
        let stores_pairs = (odd % 2 == 0) & (cols_left >= COLS);
        unroll!(for lower in 0..2usize {
            let row = row + 8 * lower as u32;
            let first = to.address(corner.0.wrapping_add(row), corner.1.wrapping_add(col));
            let pair = |block: usize| {
                Pair::<T>::narrow([self.0[block][2 * lower], self.0[block][2 * lower + 1]])
            };
            if (row < rows_left) & stores_pairs {
                unroll!(for block in 0..COLS as usize / 8 {
                    // SAFETY: all of the row is inside the view, and its pairs are aligned.
                    unsafe { *first.add(8 * block).cast() = pair(block) };
                });
            } else if row < rows_left {
                unroll!(for block in 0..COLS as usize / 8 {
                    let halves = pair(block).to_array();
                    unroll!(for i in 0..2usize {
                        if col + ((8 * block + i) as u32) < cols_left {
                            // SAFETY: just checked.
                            unsafe { *first.add(8 * block + i) = halves[i] };
                        }
                    });
                });
            }
        });
    }
}

/// Adds the product of 16 x 16 and 16 x 8 halves to 16 x 8 floats.
#[gpu_only]
#[inline(always)]
fn mma<T: Half>(sums: &mut [f32; 4], a: [Pair<T>; 4], b: [Pair<T>; 2]) {
    macro_rules! mma {
        ($types:literal) => {
            // SAFETY: it only computes.
            unsafe {
                asm!(
                    concat!(
                        "mma.sync.aligned.m16n8k16.row.col.f32.", $types, ".f32 {{{0}, {1}, {2}, {3}}}, ",
                        "{{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}, {{{0}, {1}, {2}, {3}}};"
                    ),
                    inout(reg32) sums[0], inout(reg32) sums[1], inout(reg32) sums[2], inout(reg32) sums[3],
                    in(reg32) a[0].0, in(reg32) a[1].0, in(reg32) a[2].0, in(reg32) a[3].0,
                    in(reg32) b[0].0, in(reg32) b[1].0,
                    options(nomem, nostack)
                )
            }
        };
    }
    if const { T::IS_BF16 } {
        mma!("bf16.bf16")
    } else {
        mma!("f16.f16")
    }
}
