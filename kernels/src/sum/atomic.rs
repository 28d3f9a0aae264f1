//! Every thread adds its value to the total. An atomic add makes that right, but the additions to
//! one address happen one after another.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// One atomic add for each value.
#[kernel]
pub fn sum_atomic(values: View1<f32>, mut total: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < values.len() {
        total.atomic(0).add(values[i]);
    }
}
