use cuda_std::{kernel, thread};
use warplab_device::{shared, View1, View1Mut};

/// `bins` has 256 counters, which start at zero. The grid is 8 blocks of 256 threads.
#[kernel]
pub fn histogram(bytes: View1<u8>, mut bins: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    let stride = thread::grid_dim().x * thread::block_dim().x;
    let mut i = thread::block_idx().x * thread::block_dim().x + t;
    // A copy for each of the 8 warps leaves less contention still.
    let mut counts = shared![u32; 8, 256];
    for copy in 0..8 {
        counts[(copy, t)] = 0;
    }
    thread::sync_threads();
    while i < bytes.len() {
        counts.atomic((t / 32, bytes[i] as u32)).add(1);
        i += stride;
    }
    thread::sync_threads();
    let total: u32 = (0..8).map(|copy| counts[(copy, t)]).sum();
    if total > 0 {
        bins.atomic(t).add(total);
    }
}
