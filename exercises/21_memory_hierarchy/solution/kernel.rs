use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

#[kernel]
pub fn shift_and_square(values: View1<f32>, mean: f32, mut squares: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < squares.len() {
        let shifted = values[i] - mean;
        squares[i] = shifted * shifted;
    }
}
