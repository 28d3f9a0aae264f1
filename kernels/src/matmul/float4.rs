//! Every load moves 16 bytes. For that, a thread's rows and columns come in runs of four, and the
//! tile of `a` is stored transposed, so that a run of its rows lies side by side.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, shared, unroll};

use super::registers::{THREADS, TILE};

/// The columns of `a`, and rows of `b`, in shared memory at a time.
pub(super) const DEPTH: u32 = 16;
/// Spreads the transposed writes of `a` over the banks.
pub(super) const PADDING: u32 = 4;
/// From a thread's first run to its second.
const GAP: u32 = TILE / 2;

/// Thread (tx, ty) owns the runs of rows at `4ty` and `4ty + 64`, and of columns likewise.
#[kernel(max_threads = 256, min_blocks = 2)]
pub fn matmul_float4(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let mut tile_a = shared![f32; DEPTH, TILE + PADDING];
    let mut tile_b = shared![f32; DEPTH, TILE];
    let t = thread::thread_idx().x % THREADS;
    let (row, col) = (t / 16 * 4, t % 16 * 4);
    let (top, left) = (thread::block_idx().y * TILE, thread::block_idx().x * TILE);

    let mut sums = [[[0.0; 8]; 4]; 2];
    // As a `for` loop, this is a little slower on an H100.
    let mut step = 0;
    while step * DEPTH < a.cols() {
        load_tiles(a, b, step, &mut tile_a, &mut tile_b);
        // Nobody may read a cell before its owner has written it.
        thread::sync_threads();
        let own_a = tile_a.tile((0, row), DEPTH, GAP + 4).unwrap();
        let own_b = tile_b.tile((0, col), DEPTH, GAP + 4).unwrap();
        unroll!(for k in 0..DEPTH {
            let from_a = [own_a.load4((k, 0)), own_a.load4((k, GAP))];
            let from_b = [own_b.load4((k, 0)), own_b.load4((k, GAP))];
            for i in 0..8 {
                for j in 0..8 {
                    sums[i / 4][i % 4][j] += from_a[i / 4][i % 4] * from_b[j / 4][j % 4];
                }
            }
        });
        // Nobody may overwrite a cell that another thread is still reading.
        thread::sync_threads();
        step += 1;
    }

    store_sums(&mut c, (top + row, left + col), (GAP, GAP), &sums);
}

/// Fills both tiles. All loads start before the first is waited for.
#[inline(always)]
pub(super) fn load_tiles(
    a: View2<f32>,
    b: View2<f32>,
    step: u32,
    tile_a: &mut View2Mut<f32>,
    tile_b: &mut View2Mut<f32>,
) {
    let t = thread::thread_idx().x % THREADS;
    let (top, left) = (thread::block_idx().y * TILE, thread::block_idx().x * TILE);
    // Where this thread's four number `i` lies, in a tile with `cols` columns.
    let place = |i: u32, cols: u32| {
        let first = 4 * (t + i * THREADS);
        (first / cols, first % cols)
    };
    const LOADS: u32 = TILE * DEPTH / 4 / THREADS;

    let (mut from_a, mut from_b) = ([[0.0; 4]; LOADS as usize], [[0.0; 4]; LOADS as usize]);
    for i in 0..LOADS {
        let (row, k) = place(i, DEPTH);
        from_a[i as usize] = a.load4_or((top + row, step * DEPTH + k), 0.0);
    }
    for i in 0..LOADS {
        let (k, col) = place(i, TILE);
        from_b[i as usize] = b.load4_or((step * DEPTH + k, left + col), 0.0);
    }
    for i in 0..LOADS {
        let (row, k) = place(i, DEPTH);
        for j in 0..4 {
            tile_a[(k + j, row)] = from_a[i as usize][j as usize];
        }
    }
    for i in 0..LOADS {
        tile_b.store4(place(i, TILE), from_b[i as usize]);
    }
}

/// Writes a thread's sums: up to four runs of four rows, by two runs of four columns.
#[inline(always)]
pub(super) fn store_sums<const RUNS: usize>(
    c: &mut View2Mut<f32>,
    (top, left): (u32, u32),
    (row_gap, col_gap): (u32, u32),
    sums: &[[[f32; 8]; 4]; RUNS],
) {
    unroll!(for i in 0..16 {
        if i < 4 * RUNS {
            let [s0, s1, s2, s3, s4, s5, s6, s7] = sums[i / 4][i % 4];
            let row = top + i as u32 / 4 * row_gap + i as u32 % 4;
            c.store4_clipped((row, left), [s0, s1, s2, s3]);
            c.store4_clipped((row, left + col_gap), [s4, s5, s6, s7]);
        }
    });
}
