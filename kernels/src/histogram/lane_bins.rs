//! Each lane has its own copy of the bins, in its own bank of shared memory. Whatever the bytes
//! are, a warp's 32 additions then meet no bank conflict.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, shared, warp};

use super::BINS;
use super::vector::for_each_own_byte;

/// Any block of whole warps. A large one shares its 32 KiB of bins among more threads.
#[kernel(max_threads = 1024, min_blocks = 2)]
pub fn histogram_lane_bins(bytes: View1<u8>, mut bins: View1Mut<u32>) {
    let mut own_bins = shared![u32; BINS, warp::SIZE];
    let (t, threads) = (thread::thread_idx().x, thread::block_dim().x);
    let lane = t % warp::SIZE;
    let mut bin = t / warp::SIZE;
    while bin < BINS {
        own_bins[(bin, lane)] = 0;
        bin += threads / warp::SIZE;
    }
    // Nobody may count into a bin before it is cleared.
    thread::sync_threads();
    for_each_own_byte(bytes, |byte| {
        own_bins.atomic((byte as u32, lane)).add(1);
    });
    // Nobody may read a bin that others are still counting into.
    thread::sync_threads();

    let mut bin = t;
    while bin < BINS {
        // Each lane starts at its own copy, so these reads meet no conflict either.
        let copies = (0..warp::SIZE).map(|copy| own_bins[(bin, copy ^ lane)]);
        bins.atomic(bin).add(copies.sum());
        bin += threads;
    }
}
