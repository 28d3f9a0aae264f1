use cuda_std::{kernel, thread};
use warplab_device::{shared, View1, View1Mut};

const BLOCK: u32 = 256;

/// Adds all the values to `total[0]`. Blocks of `BLOCK` threads cover `values`.
#[kernel]
pub fn sum(values: View1<u32>, mut total: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    let i = thread::block_idx().x * BLOCK + t;
    let mut sums = shared![u32; BLOCK];
    sums[t] = values.get_or(i, 0);
    let mut half = BLOCK / 2;
    while half > 0 {
        // This round reads what other threads wrote in the last.
        thread::sync_threads();
        if t < half {
            sums[t] += sums[t + half];
        }
        half /= 2;
    }
    if t == 0 {
        total.atomic(0).add(sums[0]);
    }
}
