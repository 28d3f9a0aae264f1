use cuda_std::{kernel, thread};
use warplab_device::{shared, View1, View1Mut};

/// `sums[i] = values[0] + ... + values[i]`, for at most 1,024 values.
///
/// There is one block, with a thread for each value, rounded up to whole warps.
#[kernel]
pub fn scan(values: View1<u32>, mut sums: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    let mut cells = shared![u32; 1024];
    // TODO: load, add at doubling distances, and store.
}
