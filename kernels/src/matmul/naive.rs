//! One thread for each element of `c`. `col` comes from x, so a warp reads a row of `b` together.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// Every product costs two loads from global memory.
#[kernel]
pub fn matmul_naive(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    assert!(a.cols() == b.rows());
    if row < a.rows() && col < b.cols() {
        let (mut sum, mut k) = (0.0, 0);
        // Given both bounds, the compiler drops the views' checks, and unrolls the loop.
        while k < a.cols() && k < b.rows() {
            sum += a[(row, k)] * b[(k, col)];
            k += 1;
        }
        c[(row, col)] = sum;
    }
}
