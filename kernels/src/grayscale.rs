//! One thread for each pixel, which reads three bytes and writes one.

pub mod vector;

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// `rgb` and `gray`: height x width, row-major.
#[kernel]
pub fn grayscale(rgb: View2<[u8; 3]>, mut gray: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < gray.rows() && col < gray.cols() {
        let [red, green, blue] = rgb[(row, col)];
        gray[(row, col)] = luma(red, green, blue);
    }
}

/// Brightness as the eye sees it: the weights of ITU-R BT.601, in thousandths, rounded.
#[inline(always)]
fn luma(red: u8, green: u8, blue: u8) -> u8 {
    ((299 * red as u32 + 587 * green as u32 + 114 * blue as u32 + 500) / 1000) as u8
}
