use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `steps` is one shorter than `values`. The grid is rounded up to cover `steps`.
#[kernel]
pub fn differences(values: View1<f32>, mut steps: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i + 1 >= values.len() {
        return;
    }
    steps[i] = values[i + 1] - values[i];
}
