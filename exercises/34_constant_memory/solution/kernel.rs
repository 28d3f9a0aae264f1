use cuda_std::{kernel, thread};
use warplab_device::{constant, View1Mut};

pub const TERMS: usize = 6;

constant!(pub static COEFFICIENTS: [f32; TERMS]);

/// Replaces each `x` with the polynomial's value there. The highest power comes first.
#[kernel]
pub fn evaluate(mut x: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < x.len() {
        let (at, mut value) = (x[i], 0.0);
        for term in 0..TERMS {
            value = value * at + COEFFICIENTS.get()[term];
        }
        x[i] = value;
    }
}
