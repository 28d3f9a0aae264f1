use cuda_std::{kernel, thread};
use warplab_device::{shared, warp, View1, View1Mut};

/// `sums[i] = values[0] + ... + values[i]`, for at most 1,024 values.
///
/// There is one block, with a thread for each value, rounded up to whole warps.
#[kernel]
pub fn scan(values: View1<u32>, mut sums: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    // Each warp scans itself with shuffles, and then adds the totals of the warps before it.
    let mut totals = shared![u32; 32];
    let mut sum = values.get_or(t, 0);
    for round in 0..5 {
        let left = warp::shuffle_up(sum, 1 << round);
        if warp::lane() >= 1 << round {
            sum += left;
        }
    }
    if warp::lane() == 31 {
        totals[t / 32] = sum;
    }
    thread::sync_threads();
    let before: u32 = (0..t / 32).map(|earlier| totals[earlier]).sum();
    if t < sums.len() {
        sums[t] = before + sum;
    }
}
