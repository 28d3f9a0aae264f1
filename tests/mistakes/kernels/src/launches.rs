//! Correct kernels, which the tests launch wrongly.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, View2, View2Mut, shared};

use crate::{global_x, global_y};

#[kernel]
pub fn double(a: View1<f32>, mut out: View1Mut<f32>) {
    let i = global_x();
    if i < out.len() {
        out[i] = 2.0 * a[i];
    }
}

#[kernel]
pub fn invert(image: View2<u8>, mut out: View2Mut<u8>) {
    let (row, col) = (global_y(), global_x());
    if row < out.rows() && col < out.cols() {
        out[(row, col)] = 255 - image[(row, col)];
    }
}

#[kernel]
pub fn largest_tile(mut out: View1Mut<u32>) {
    let mut tile = shared![u32; 12_288];
    let t = thread::thread_idx().x;
    tile[t] = t;
    thread::sync_threads();
    out[t] = tile[t ^ 1];
}
