use cuda_std::{kernel, thread};
use warplab_device::{shared, View1, View1Mut};

pub const BLOCK: u32 = 128;
pub const WINDOW: u32 = 8;

/// `sums[i]` is the sum of `values[i..i + WINDOW]`. Blocks of `BLOCK` threads cover `sums`.
#[kernel]
pub fn window_sums(values: View1<f32>, mut sums: View1Mut<f32>) {
    let t = thread::thread_idx().x;
    let i = thread::block_idx().x * BLOCK + t;
    if i < sums.len() {
        let mut sum = 0.0;
        for offset in 0..WINDOW {
            sum += values[i + offset];
        }
        sums[i] = sum;
    }
}
