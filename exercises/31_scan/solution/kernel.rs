use cuda_std::{kernel, thread};
use warplab_device::{shared, View1, View1Mut};

/// `sums[i] = values[0] + ... + values[i]`, for at most 1,024 values.
///
/// There is one block, with a thread for each value, rounded up to whole warps.
#[kernel]
pub fn scan(values: View1<u32>, mut sums: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    let mut cells = shared![u32; 1024];
    cells[t] = values.get_or(t, 0);
    let mut distance = 1;
    while distance < values.len() {
        // This round reads what other threads wrote in the last.
        thread::sync_threads();
        let left = if t >= distance {
            cells[t - distance]
        } else {
            0
        };
        // Nobody may overwrite a cell that another thread has yet to read.
        thread::sync_threads();
        cells[t] += left;
        distance *= 2;
    }
    if t < sums.len() {
        sums[t] = cells[t];
    }
}
