//! The same tree, folded in half each round. The threads that still work are side by side, so whole
//! warps rest, where before every warp ran with most of its lanes off.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, shared};

use super::tree::THREADS;

/// In each round, the lower half of the surviving threads takes in the upper half's sums.
#[kernel]
pub fn sum_no_divergence(values: View1<f32>, mut total: View1Mut<f32>) {
    let mut sums = shared![f32; THREADS];
    let t = thread::thread_idx().x;
    sums[t] = values.get_or(thread::block_idx().x * THREADS + t, 0.0);

    let mut distance = THREADS / 2;
    while distance > 0 {
        // Nobody may read a sum before its owner has finished the round before.
        thread::sync_threads();
        if t < distance {
            sums[t] += sums[t + distance];
        }
        distance /= 2;
    }
    if t == 0 {
        total.atomic(0).add(sums[0]);
    }
}
