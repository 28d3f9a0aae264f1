use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

/// `value`, or the nearer bound if it lies outside `low..=high`.
fn limited(value: f32, low: f32, high: f32) -> f32 {
    value.max(low).min(high)
}

/// Clips a signal in place. There is one thread for each sample.
#[kernel]
pub fn clip(mut samples: View1Mut<f32>, low: f32, high: f32) {
    let i = thread::thread_idx().x;
    samples[i] = limited(samples[i], low, high);
}
