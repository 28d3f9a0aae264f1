//! One thread for each byte. `+=` would lose counts, so it adds atomically, and every thread of the
//! GPU queues for the same 256 addresses.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// One atomic add in global memory for each byte.
#[kernel]
pub fn histogram_atomic(bytes: View1<u8>, mut bins: View1Mut<u32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < bytes.len() {
        bins.atomic(bytes[i] as u32).add(1);
    }
}
