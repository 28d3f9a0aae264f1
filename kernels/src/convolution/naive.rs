//! One thread for each pixel, which loads 25 pixels and 25 weights from global memory.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

use super::{RADIUS, SIDE};

/// `image` and `filtered`: height x width, and `weights`: `SIDE` x `SIDE`.
#[kernel]
pub fn convolution_naive(image: View2<f32>, weights: View2<f32>, mut filtered: View2Mut<f32>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < filtered.rows() && col < filtered.cols() {
        let mut sum = 0.0;
        for y in 0..SIDE {
            for x in 0..SIDE {
                // Before the first row or column the index wraps, and so is outside too.
                let place = (
                    (row + y).wrapping_sub(RADIUS),
                    (col + x).wrapping_sub(RADIUS),
                );
                sum += weights[(y, x)] * image.get_or(place, 0.0);
            }
        }
        filtered[(row, col)] = sum;
    }
}
