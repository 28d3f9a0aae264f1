use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

/// Multiplies every value by `factor`, with a grid of any size.
#[kernel]
pub fn scale(mut values: View1Mut<f32>, factor: f32) {
    // A run of elements for each thread is right too, but slower: see the lesson on coalescing.
    let threads = thread::grid_dim().x * thread::block_dim().x;
    let run = values.len().div_ceil(threads);
    let first = run * (thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x);
    for i in first..values.len().min(first + run) {
        values[i] *= factor;
    }
}
