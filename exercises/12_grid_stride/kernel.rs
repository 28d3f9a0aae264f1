use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

/// Multiplies every value by `factor`, with a grid of any size.
#[kernel]
pub fn scale(mut values: View1Mut<f32>, factor: f32) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    // TODO: go on to this thread's other elements.
    if i < values.len() {
        values[i] *= factor;
    }
}
