use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `bins` has 256 counters, which start at zero. The grid covers `bytes`.
#[kernel]
pub fn histogram(bytes: View1<u8>, mut bins: View1Mut<u32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < bytes.len() {
        let bin = bytes[i] as u32;
        bins.atomic(bin).add(1);
    }
}
