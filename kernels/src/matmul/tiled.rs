//! A block copies a tile of `a` and one of `b` to shared memory, where each element is used `TILE`
//! times: a sixteenth of the naive kernel's global loads.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, shared};

/// The side of a tile, and of the block.
pub const TILE: u32 = 16;

/// Thread (tx, ty) loads one element of each tile, and owns one element of `c`.
#[kernel]
pub fn matmul_tiled(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let mut tile_a = shared![f32; TILE, TILE];
    let mut tile_b = shared![f32; TILE, TILE];
    let (tx, ty) = (thread::thread_idx().x, thread::thread_idx().y);
    let col = thread::block_idx().x * thread::block_dim().x + tx;
    let row = thread::block_idx().y * thread::block_dim().y + ty;

    let mut sum = 0.0;
    for tile in 0..a.cols().div_ceil(TILE) {
        let k = tile * TILE;
        // Past an edge the tile holds zeros, which add nothing.
        let from_a = a.get_or((row, k + tx), 0.0);
        let from_b = b.get_or((k + ty, col), 0.0);
        tile_a[(ty, tx)] = from_a;
        tile_b[(ty, tx)] = from_b;
        // Nobody may read a cell before its owner has written it.
        thread::sync_threads();
        for j in 0..TILE {
            sum += tile_a[(ty, j)] * tile_b[(j, tx)];
        }
        // Nobody may overwrite a cell that another thread is still reading.
        thread::sync_threads();
    }
    if row < c.rows() && col < c.cols() {
        c[(row, col)] = sum;
    }
}
