use cuda_std::{kernel, thread};
use warplab_device::{unroll, View1Mut};

pub const TERMS: usize = 6;

/// Replaces each `x` with the polynomial's value there. The highest power comes first.
#[kernel]
pub fn evaluate(mut x: View1Mut<f32>, coefficients: [f32; TERMS]) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < x.len() {
        let (at, mut value) = (x[i], 0.0);
        // An array that is passed by value lies in constant memory, with the other parameters.
        unroll!(for term in 0..TERMS {
            value = value * at + coefficients[term];
        });
        x[i] = value;
    }
}
