//! A driver refuses a whole module for this kernel, so it has one of its own.

use cuda_std::{kernel, thread};
use warplab_device::{View1Mut, shared};

#[kernel]
pub fn oversized_tile(mut out: View1Mut<u32>) {
    let mut tile = shared![u32; 12_289];
    let t = thread::thread_idx().x;
    tile[t] = t;
    thread::sync_threads();
    out[t] = tile[t ^ 1];
}
