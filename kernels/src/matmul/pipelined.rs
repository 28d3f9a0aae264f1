//! Loads run ahead of the products at both levels. Later tiles are on their way to shared memory
//! while this one is used, and the next factors are on their way to registers. One barrier is left.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, copy, dynamic_shared, unroll};

use super::float4::PADDING;
use super::registers::TILE;
use super::warp_tiles::{CHUNK, ThreadTile};

/// The threads in a block.
pub const THREADS: u32 = 128;
/// The columns of `a`, and rows of `b`, in one stage.
const DEPTH: u32 = 32;
/// The tiles of each matrix in shared memory at a time.
const STAGES: u32 = 2;

/// The dynamic shared memory of a block whose tile of `c` has this many rows: 65 KiB for 128.
pub const fn shared_bytes(rows: u32) -> u32 {
    4 * STAGES * DEPTH * (rows + PADDING + TILE)
}

/// With its waits hidden, a multiprocessor needs fewer warps, so a thread can own 16 x 8 elements of
/// `c`, and a block 128 x 128.
#[kernel(max_threads = 128, min_blocks = 2, compute = 80)]
pub fn matmul_pipelined(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    multiply::<4>(a, b, c);
}

/// Step `s` along k uses stage `s % STAGES`. Steps past the end are zeros, so none is special.
#[inline(always)]
pub(super) fn multiply<const RUNS: usize>(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let mut stages = Stages::new(ThreadTile::<RUNS, THREADS>::BLOCK_ROWS);
    let mut own = ThreadTile::<RUNS, THREADS>::new();
    for step in 0..STAGES - 1 {
        stages.start_copies(a, b, step);
    }
    // The products lag one k behind the loads. The first ones are of zeros, which add nothing.
    let mut factors = ([[0.0; 4]; RUNS], [[0.0; 4]; 2]);
    #[expect(clippy::manual_div_ceil, reason = "`div_ceil` takes more instructions")]
    for step in 0..(a.cols() + DEPTH - 1) / DEPTH {
        copy::wait::<{ STAGES - 2 }>();
        // This step's stage is now whole, and nobody reads the last one, which can be refilled.
        thread::sync_threads();
        stages.start_copies(a, b, step + STAGES - 1);
        // All of a step's products, written out, would not fit in the instruction cache.
        for chunk in 0..DEPTH / CHUNK {
            unroll!(for k in 0..CHUNK {
                let next = own.load(stages.a(step), stages.b(step), chunk, k);
                own.add_products(factors);
                factors = next;
            });
        }
    }
    own.add_products(factors);
    // A block may not end while copies into its shared memory are under way.
    copy::wait::<0>();
    own.store(&mut c);
}

/// Each matrix's stages, one below the other. Those of `a` are transposed.
struct Stages {
    a: View2Mut<'static, f32>,
    b: View2Mut<'static, f32>,
    rows: u32,
}

impl Stages {
    #[inline(always)]
    fn new(rows: u32) -> Self {
        let (a, rest) = dynamic_shared().split_matrix(STAGES * DEPTH, rows + PADDING);
        let (b, _) = rest.split_matrix(STAGES * DEPTH, TILE);
        Self { a, b, rows }
    }

    #[inline(always)]
    fn a(&self, step: u32) -> View2<'_, f32> {
        self.a.tile(corner(step), DEPTH, self.rows).unwrap()
    }

    #[inline(always)]
    fn b(&self, step: u32) -> View2<'_, f32> {
        self.b.tile(corner(step), DEPTH, TILE).unwrap()
    }

    #[inline(always)]
    fn start_copies(&mut self, a: View2<f32>, b: View2<f32>, step: u32) {
        let (top, left) = (
            thread::block_idx().y * self.rows,
            thread::block_idx().x * TILE,
        );
        let stage_a = self.a.tile_mut(corner(step), DEPTH, self.rows).unwrap();
        let stage_b = self.b.tile_mut(corner(step), DEPTH, TILE).unwrap();
        copy::tile_transposed(a, (top, step * DEPTH), stage_a, THREADS);
        copy::tile(b, (step * DEPTH, left), stage_b, THREADS);
        copy::commit();
    }
}

#[inline(always)]
fn corner(step: u32) -> (u32, u32) {
    (step % STAGES * DEPTH, 0)
}
