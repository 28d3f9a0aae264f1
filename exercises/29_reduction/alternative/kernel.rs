use cuda_std::{kernel, thread};
use warplab_device::{shared, View1, View1Mut};

const BLOCK: u32 = 256;

/// Adds all the values to `total[0]`. Blocks of `BLOCK` threads cover `values`.
#[kernel]
pub fn sum(values: View1<u32>, mut total: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    let i = thread::block_idx().x * BLOCK + t;
    // A wider, flatter tree: 16 threads each sum a column, and one thread sums those.
    let mut sums = shared![u32; BLOCK / 16, 16];
    sums[(t / 16, t % 16)] = values.get_or(i, 0);
    thread::sync_threads();
    if t < 16 {
        sums[(0, t)] = (0..BLOCK / 16).map(|row| sums[(row, t)]).sum();
    }
    thread::sync_threads();
    if t == 0 {
        total.atomic(0).add((0..16).map(|col| sums[(0, col)]).sum());
    }
}
