use cuda_std::{kernel, thread};
use warplab_device::{shared, View1, View1Mut};

/// `bins` has 256 counters, which start at zero. The grid is 8 blocks of 256 threads.
#[kernel]
pub fn histogram(bytes: View1<u8>, mut bins: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    let stride = thread::grid_dim().x * thread::block_dim().x;
    let mut i = thread::block_idx().x * thread::block_dim().x + t;
    while i < bytes.len() {
        bins.atomic(bytes[i] as u32).add(1);
        i += stride;
    }
}
