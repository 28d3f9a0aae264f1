use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// `c = a + b`. All three have the same extents.
#[kernel]
pub fn add_matrices(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    // A flat launch walks through memory in order, from one row into the next.
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let (row, col) = (i / c.cols(), i % c.cols());
    if row < c.rows() && col < c.cols() {
        c[(row, col)] = a[(row, col)] + b[(row, col)];
    }
}
