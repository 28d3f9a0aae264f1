use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `a`, `b` and `c` have the same length, and there is one thread for each element.
#[kernel]
pub fn add(a: View1<f32>, b: View1<f32>, mut c: View1Mut<f32>) {
    // Any pairing will do, if each element has exactly one thread.
    let i = c.len() - 1 - thread::thread_idx().x;
    c[i] = a[i] + b[i];
}
