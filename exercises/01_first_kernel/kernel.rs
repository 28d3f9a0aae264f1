use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `a`, `b` and `c` have the same length, and there is one thread for each element.
#[kernel]
pub fn add(a: View1<f32>, b: View1<f32>, mut c: View1Mut<f32>) {
    // TODO: add this thread's element.
}
