use cuda_std::{kernel, thread};
use warplab_device::{dynamic_shared, warp, View1, View1Mut};

/// Adds all the values to `total[0]`.
///
/// The grid may have any size. A block is whole warps, with 4 bytes of dynamic shared memory for each.
#[kernel]
pub fn sum(values: View1<u32>, mut total: View1Mut<u32>) {
    let (t, threads) = (thread::thread_idx().x, thread::block_dim().x);
    assert!(threads % warp::SIZE == 0, "a block must be whole warps");
    let (mut i, mut own) = (thread::block_idx().x * threads + t, 0);
    while i < values.len() {
        own += values[i];
        i += thread::grid_dim().x * threads;
    }
    let mut warp_sums = dynamic_shared::<u32>();
    let warp_sum = warp::sum(own);
    if warp::lane() == 0 {
        warp_sums[t / warp::SIZE] = warp_sum;
    }
    // Thread 0 reads what every warp wrote.
    thread::sync_threads();
    if t == 0 {
        total
            .atomic(0)
            .add((0..threads / warp::SIZE).map(|w| warp_sums[w]).sum());
    }
}
