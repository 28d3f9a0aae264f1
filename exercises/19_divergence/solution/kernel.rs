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
    if t >= values.len() {
        return;
    }
    // Only the warp that straddles `evens` diverges.
    let evens = values.len().div_ceil(2);
    let i = if t < evens {
        2 * t
    } else {
        2 * (t - evens) + 1
    };
    values[i] = if i % 2 == 0 {
        heat(values[i], rounds)
    } else {
        cool(values[i], rounds)
    };
}
