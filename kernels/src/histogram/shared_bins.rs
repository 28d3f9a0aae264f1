//! Each block counts into bins of its own in shared memory, and adds them to the global ones once.
//! The grid is only as large as the GPU, so that this last step is rare.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, shared};

use super::BINS;

/// A block has one thread for each bin.
#[kernel]
pub fn histogram_shared_bins(bytes: View1<u8>, mut bins: View1Mut<u32>) {
    let mut own_bins = shared![u32; BINS];
    let t = thread::thread_idx().x;
    own_bins[t] = 0;
    // Nobody may count into a bin before it is cleared.
    thread::sync_threads();

    let mut i = thread::block_idx().x * BINS + t;
    while i < bytes.len() {
        own_bins.atomic(bytes[i] as u32).add(1);
        i += thread::grid_dim().x * BINS;
    }
    // Nobody may read a bin that others are still counting into.
    thread::sync_threads();
    bins.atomic(t).add(own_bins[t]);
}
