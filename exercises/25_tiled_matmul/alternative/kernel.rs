use cuda_std::{kernel, thread};
use warplab_device::{shared, View2, View2Mut};

/// The side of a block, in threads.
pub const TILE: u32 = 8;

/// `a`: m x k, `b`: k x n, `c`: m x n. The grid covers `c`, with x along a row.
#[kernel]
pub fn matmul(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let (tx, ty) = (thread::thread_idx().x, thread::thread_idx().y);
    let col = thread::block_idx().x * TILE + tx;
    let row = thread::block_idx().y * TILE + ty;
    let mut sum = 0.0;
    // Tiles need not be square. Deeper ones mean fewer barriers.
    const DEPTH: u32 = 4 * TILE;
    let mut tile_a = shared![f32; TILE, DEPTH];
    let mut tile_b = shared![f32; DEPTH, TILE];
    for k in (0..a.cols()).step_by(DEPTH as usize) {
        for part in 0..DEPTH / TILE {
            let j = part * TILE;
            tile_a[(ty, j + tx)] = a.get_or((row, k + j + tx), 0.0);
            tile_b[(j + ty, tx)] = b.get_or((k + j + ty, col), 0.0);
        }
        thread::sync_threads();
        for j in 0..DEPTH.min(a.cols() - k) {
            sum += tile_a[(ty, j)] * tile_b[(j, tx)];
        }
        thread::sync_threads();
    }
    if row < c.rows() && col < c.cols() {
        c[(row, col)] = sum;
    }
}
