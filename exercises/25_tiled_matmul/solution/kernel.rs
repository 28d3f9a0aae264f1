use cuda_std::{kernel, thread};
use warplab_device::{shared, View2, View2Mut};

/// The side of a block, in threads.
pub const TILE: u32 = 16;

/// `a`: m x k, `b`: k x n, `c`: m x n. The grid covers `c`, with x along a row.
#[kernel]
pub fn matmul(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let (tx, ty) = (thread::thread_idx().x, thread::thread_idx().y);
    let col = thread::block_idx().x * TILE + tx;
    let row = thread::block_idx().y * TILE + ty;
    let mut sum = 0.0;
    let mut tile_a = shared![f32; TILE, TILE];
    let mut tile_b = shared![f32; TILE, TILE];
    let mut k = 0;
    while k < a.cols() {
        tile_a[(ty, tx)] = a.get_or((row, k + tx), 0.0);
        tile_b[(ty, tx)] = b.get_or((k + ty, col), 0.0);
        // Nobody may read a cell before its owner has written it.
        thread::sync_threads();
        for j in 0..TILE {
            sum += tile_a[(ty, j)] * tile_b[(j, tx)];
        }
        // Nobody may overwrite a cell that another thread is still reading.
        thread::sync_threads();
        k += TILE;
    }
    if row < c.rows() && col < c.cols() {
        c[(row, col)] = sum;
    }
}
