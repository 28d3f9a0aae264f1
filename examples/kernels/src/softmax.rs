//! The softmax of each row of a matrix. One block has one row, and its threads stride along it.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, block};

/// The block is 1-D, of any size.
#[kernel]
pub fn softmax(logits: View2<f32>, mut out: View2Mut<f32>) {
    let row = thread::block_idx().x;
    let (first, stride) = (thread::thread_idx().x, thread::block_dim().x);
    let my_cols = || (first..logits.cols()).step_by(stride as usize);

    // With the row's largest value subtracted, `exp` cannot overflow.
    let mut largest = f32::NEG_INFINITY;
    for col in my_cols() {
        largest = largest.max(logits[(row, col)]);
    }
    let largest = block::reduce(largest, f32::NEG_INFINITY, f32::max);

    let mut sum = 0.0;
    for col in my_cols() {
        sum += (logits[(row, col)] - largest).exp();
    }
    let sum = block::sum(sum);

    for col in my_cols() {
        out[(row, col)] = (logits[(row, col)] - largest).exp() / sum;
    }
}
