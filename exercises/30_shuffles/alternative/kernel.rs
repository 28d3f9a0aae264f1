use cuda_std::{kernel, thread};
use warplab_device::{shared, warp, View1, View1Mut};

const BLOCK: u32 = 256;

/// Adds all the values to `total[0]`. Blocks of `BLOCK` threads cover `values`.
#[kernel]
pub fn sum(values: View1<u32>, mut total: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    let i = thread::block_idx().x * BLOCK + t;
    // With `shuffle_xor`, every lane ends up with the sum.
    let warp_sum =
        |value: u32| (0..5).fold(value, |sum, bit| sum + warp::shuffle_xor(sum, 1 << bit));
    let mut warp_sums = shared![u32; BLOCK / warp::SIZE];
    let own = warp_sum(values.get_or(i, 0));
    if warp::lane() == 0 {
        warp_sums[t / warp::SIZE] = own;
    }
    // The first warp reads what all the others wrote.
    thread::sync_threads();
    if t < warp::SIZE {
        let whole = warp_sum(warp_sums.get_or(t, 0));
        if t == 0 {
            total.atomic(0).add(whole);
        }
    }
}
