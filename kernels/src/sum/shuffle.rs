//! A warp adds its 32 values in registers, with shuffles. Shared memory holds only one sum for each
//! warp, and one barrier is left.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, shared, warp};

/// The block is a whole number of warps.
#[kernel(max_threads = 1024)]
pub fn sum_shuffle(values: View1<f32>, mut total: View1Mut<f32>) {
    let mut warp_sums = shared![f32; 32];
    let (t, threads) = (thread::thread_idx().x, thread::block_dim().x);
    let sum = warp::sum(values.get_or(thread::block_idx().x * threads + t, 0.0));
    if t % warp::SIZE == 0 {
        // A block has at most 32 warps. With `% 32` the compiler knows it, and checks no bound.
        warp_sums[t / warp::SIZE % 32] = sum;
    }
    // The first warp may not read a sum before it is written.
    thread::sync_threads();
    if t < warp::SIZE {
        let warps = threads / warp::SIZE;
        let sum = warp::sum(if t < warps { warp_sums[t] } else { 0.0 });
        if t == 0 {
            total.atomic(0).add(sum);
        }
    }
}
