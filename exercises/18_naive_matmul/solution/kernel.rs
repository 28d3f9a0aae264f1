use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// `a`: m x k, `b`: k x n, `c`: m x n. The grid covers `c`, with x along a row.
#[kernel]
pub fn matmul(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < c.rows() && col < c.cols() {
        let mut sum = 0.0;
        for k in 0..a.cols() {
            sum += a[(row, k)] * b[(k, col)];
        }
        c[(row, col)] = sum;
    }
}
