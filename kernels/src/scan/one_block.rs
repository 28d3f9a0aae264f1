//! One block walks along the values, and carries the total from each chunk to the next. It is right
//! at any length, but leaves every multiprocessor but one idle.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, block, shared};

/// The grid is one block of whole warps.
#[kernel]
pub fn scan_one_block(values: View1<u32>, mut sums: View1Mut<u32>) {
    let mut carry = shared![u32; 1];
    let (t, threads) = (thread::thread_idx().x, thread::block_dim().x);
    let mut before = 0;
    for chunk in 0..values.len().div_ceil(threads) {
        let i = chunk * threads + t;
        let sum = block::scan(values.get_or(i, 0)).wrapping_add(before);
        if i < sums.len() {
            sums[i] = sum;
        }
        // The scan's own barriers keep this write after the reads of the chunk before.
        if t == threads - 1 {
            carry[0] = sum;
        }
        // Nobody may read the carry before it is written.
        thread::sync_threads();
        before = carry[0];
    }
}
