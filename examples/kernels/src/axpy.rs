//! `y = a * x + y`, written once for each type of float.

use cuda_std::{f16, kernel, thread};
use warplab_device::{Float, View1, View1Mut, unroll};

/// A thread has `ITEMS` elements, a block's width apart, so that a warp's loads stay side by side.
#[kernel(instances = [<f32, 4>, <f16, 8>])]
pub fn axpy<T: Float, const ITEMS: u32>(a: T, x: View1<T>, mut y: View1Mut<T>) {
    let threads = thread::block_dim().x;
    let first = thread::block_idx().x * ITEMS * threads + thread::thread_idx().x;
    unroll!(for item in 0..ITEMS {
        let i = first + item * threads;
        if i < y.len() {
            y[i] += a * x[i];
        }
    });
}
