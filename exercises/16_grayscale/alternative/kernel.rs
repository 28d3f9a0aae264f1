use cuda_std::{kernel, thread};
use warplab_device::{View1, View2Mut};

/// `rgb` has three bytes for each pixel of `gray`, row-major. The grid covers `gray`.
#[kernel]
pub fn to_gray(rgb: View1<u8>, mut gray: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < gray.rows() && col < gray.cols() {
        let pitch = 3 * gray.cols();
        let mut sum = 500;
        for (channel, weight) in [(0, 299), (1, 587), (2, 114)] {
            sum += weight * u32::from(rgb[row * pitch + 3 * col + channel]);
        }
        gray[(row, col)] = (sum / 1000) as u8;
    }
}
