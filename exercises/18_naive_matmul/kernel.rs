use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// `a`: m x k, `b`: k x n, `c`: m x n. The grid covers `c`, with x along a row.
#[kernel]
pub fn matmul(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    // TODO: find this thread's element of `c`, and compute it.
}
