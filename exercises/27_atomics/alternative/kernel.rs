use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `bins` has 256 counters, which start at zero. The grid covers `bytes`.
#[kernel]
pub fn histogram(bytes: View1<u8>, mut bins: View1Mut<u32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < bytes.len() {
        let bin = bytes[i] as u32;
        // Any update can be built this way: guess the old value, and retry if it was another.
        let mut seen = 0;
        while let Err(actual) = bins.atomic(bin).compare_exchange(seen, seen + 1) {
            seen = actual;
        }
    }
}
