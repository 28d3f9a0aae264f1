use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

/// Multiplies every value by `factor`, with a grid of any size.
#[kernel]
pub fn scale(mut values: View1Mut<f32>, factor: f32) {
    let stride = thread::grid_dim().x * thread::block_dim().x;
    let mut i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    while i < values.len() {
        values[i] *= factor;
        i += stride;
    }
}
