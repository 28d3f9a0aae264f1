use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `y = a * x + y`, known as saxpy.
#[kernel]
pub fn saxpy(a: f32, x: View1<f32>, mut y: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < y.len() {
        y[i] += a * x[i];
    }
}
