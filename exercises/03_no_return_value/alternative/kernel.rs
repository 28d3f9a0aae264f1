use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// The square of each value. There is one thread for each.
#[kernel]
pub fn square(values: View1<f32>, mut squares: View1Mut<f32>) {
    let i = thread::thread_idx().x;
    // The output can be read too, once this thread has written it.
    squares[i] = values[i];
    squares[i] *= values[i];
}
