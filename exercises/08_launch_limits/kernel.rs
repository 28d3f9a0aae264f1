use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

/// It needs exactly one thread for each element.
#[kernel]
pub fn negate(mut values: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    values[i] = -values[i];
}
