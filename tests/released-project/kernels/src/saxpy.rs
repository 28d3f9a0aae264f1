//! `out = a * x + y`, with one thread for each element.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

#[kernel]
pub fn saxpy(a: f32, x: View1<f32>, y: View1<f32>, mut out: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    // The last block may have more threads than there are elements left.
    if i < out.len() {
        out[i] = a * x[i] + y[i];
    }
}
