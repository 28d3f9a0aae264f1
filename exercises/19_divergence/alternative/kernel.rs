use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

fn heat(value: f32, rounds: u32) -> f32 {
    (0..rounds).fold(value, |value, _| value * 1.01 + 0.01)
}

fn cool(value: f32, rounds: u32) -> f32 {
    (0..rounds).fold(value, |value, _| (value - 0.02) * 0.99)
}

/// The grid has a thread for each element, and some to spare.
#[kernel]
pub fn treat(mut values: View1Mut<f32>, rounds: u32) {
    let t = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    // Every lane takes both paths, each for an element that needs it.
    let (even, odd) = (2 * t, 2 * t + 1);
    if even < values.len() {
        values[even] = heat(values[even], rounds);
    }
    if odd < values.len() {
        values[odd] = cool(values[odd], rounds);
    }
}
