use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

#[kernel]
pub fn shift(values: View1<f32>, mean: f32, mut shifted: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < shifted.len() {
        shifted[i] = values[i] - mean;
    }
}

#[kernel]
pub fn square(shifted: View1<f32>, mut squares: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < squares.len() {
        squares[i] = shifted[i] * shifted[i];
    }
}
