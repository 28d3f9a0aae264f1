//! A block first adds its own values in pairs, as a tree in shared memory: one atomic add for each
//! block, not for each value.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, shared};

/// The threads in a block: a power of two.
pub const THREADS: u32 = 512;

/// In each round, every other surviving thread takes in its neighbour's sum.
#[kernel]
pub fn sum_tree(values: View1<f32>, mut total: View1Mut<f32>) {
    let mut sums = shared![f32; THREADS];
    let t = thread::thread_idx().x;
    sums[t] = values.get_or(thread::block_idx().x * THREADS + t, 0.0);

    let mut distance = 1;
    while distance < THREADS {
        // Nobody may read a sum before its owner has finished the round before.
        thread::sync_threads();
        if t % (2 * distance) == 0 {
            sums[t] += sums[t + distance];
        }
        distance *= 2;
    }
    if t == 0 {
        total.atomic(0).add(sums[0]);
    }
}
