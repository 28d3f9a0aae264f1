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
    if row < c.rows() && col < c.cols() {
        for k in 0..a.cols() {
            sum += a[(row, k)] * b[(k, col)];
        }
        c[(row, col)] = sum;
    }
}
