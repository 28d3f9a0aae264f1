use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// `c = a + b`. All three have the same extents.
#[kernel]
pub fn add_matrices(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let row = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let col = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < c.rows() && col < c.cols() {
        c[(row, col)] = a[(row, col)] + b[(row, col)];
    }
}
