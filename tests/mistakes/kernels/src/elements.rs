//! Kernels that compute the wrong element, or the wrong value.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, View2Mut, shared};

use crate::{global_x, global_y};

#[kernel]
pub fn swapped_indices(a: View1<f32>, mut out: View1Mut<f32>) {
    let i = thread::thread_idx().x * thread::block_dim().x + thread::block_idx().x;
    if i < out.len() {
        out[i] = 2.0 * a[i];
    }
}

#[kernel]
pub fn swapped_indices_unguarded(a: View1<f32>, mut out: View1Mut<f32>) {
    let i = thread::thread_idx().x * thread::block_dim().x + thread::block_idx().x;
    out[i] = 2.0 * a[i];
}

/// The green of each pixel, where the steps are those from one pixel and from one row to the next.
#[kernel]
pub fn green(rgb: View1<u8>, mut out: View2Mut<u8>, pixel_step: u32, row_step: u32) {
    let (row, col) = (global_y(), global_x());
    if row < out.rows() && col < out.cols() {
        out[(row, col)] = rgb[row * row_step + col * pixel_step + 1];
    }
}

/// The running sum within the block, after the rounds whose distance is below `limit`.
#[inline(always)]
fn block_scan(value: u32, limit: u32) -> u32 {
    let mut sums = shared![u32; 64];
    let t = thread::thread_idx().x;
    sums[t] = value;
    let mut distance = 1;
    while distance < limit {
        thread::sync_threads();
        let left = if t >= distance { sums[t - distance] } else { 0 };
        thread::sync_threads();
        sums[t] += left;
        distance *= 2;
    }
    sums[t]
}

#[kernel]
pub fn scan_ignoring_other_blocks(a: View1<u32>, mut out: View1Mut<u32>) {
    out[global_x()] = block_scan(a[global_x()], thread::block_dim().x);
}

#[kernel]
pub fn scan_for_powers_of_two(a: View1<u32>, mut out: View1Mut<u32>) {
    out[global_x()] = block_scan(a[global_x()], thread::block_dim().x / 2 + 1);
}

#[kernel]
pub fn scan(a: View1<u32>, mut out: View1Mut<u32>) {
    let first = thread::block_idx().x * thread::block_dim().x;
    let before: u32 = (0..first).map(|i| a[i]).sum();
    out[global_x()] = before + block_scan(a[global_x()], thread::block_dim().x);
}

#[kernel]
pub fn brighten_wrapping(image: View1<u8>, mut out: View1Mut<u8>) {
    out[global_x()] = image[global_x()] * 2;
}

#[kernel]
pub fn brighten(image: View1<u8>, mut out: View1Mut<u8>) {
    out[global_x()] = image[global_x()].saturating_mul(2);
}

/// The sum of up to 1,024 values, added in pairs.
#[kernel]
pub fn tree_sum(a: View1<f32>, mut out: View1Mut<f32>) {
    let mut sums = shared![f32; 1024];
    let t = thread::thread_idx().x;
    sums[t] = a.get_or(t, 0.0);
    let mut half = 512;
    while half > 0 {
        thread::sync_threads();
        if t < half {
            sums[t] += sums[t + half];
        }
        half /= 2;
    }
    if t == 0 {
        out[0] = sums[0];
    }
}
