use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

#[kernel]
pub fn halve(values: View1<f32>, mut halves: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < halves.len() {
        halves[i] = 0.5 * values[i];
    }
}
