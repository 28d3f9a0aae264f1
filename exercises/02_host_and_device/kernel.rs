use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

/// Doubles each element. A later lesson explains its index.
#[kernel]
pub fn double(mut values: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < values.len() {
        values[i] *= 2.0;
    }
}
