use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `a`, `b` and `c` have the same length.
#[kernel]
pub fn add(a: View1<f32>, b: View1<f32>, mut c: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let (groups, threads) = (c.len() / 4, thread::grid_dim().x * thread::block_dim().x);
    for group in (i..groups).step_by(threads as usize) {
        let (x, y) = (a.load4(4 * group), b.load4(4 * group));
        c.store4(4 * group, [0, 1, 2, 3].map(|k| x[k] + y[k]));
    }
    // The grid's first threads each take one element of the tail.
    let j = 4 * groups + i;
    if j < c.len() {
        c[j] = a[j] + b[j];
    }
}
