use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `a`, `b` and `c` have the same length.
#[kernel]
pub fn add(a: View1<f32>, b: View1<f32>, mut c: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < c.len() {
        c[i] = a[i] + b[i];
    }
}
