use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

// The steps stay apart as device functions, which pass their values in registers.
fn shift(value: f32, mean: f32) -> f32 {
    value - mean
}

fn square(value: f32) -> f32 {
    value * value
}

#[kernel]
pub fn deviate(mut values: View1Mut<f32>, mean: f32) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < values.len() {
        values[i] = square(shift(values[i], mean));
    }
}
