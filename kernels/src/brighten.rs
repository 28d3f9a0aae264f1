//! A 2-D launch, one thread for each pixel, and a buffer that is changed in place.

pub mod vector;

use cuda_std::{kernel, thread};
use warplab_device::View2Mut;

/// Doubles each pixel, up to white. `image`: height x width, row-major.
#[kernel]
pub fn brighten(mut image: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < image.rows() && col < image.cols() {
        let pixel = image[(row, col)];
        image[(row, col)] = pixel.saturating_add(pixel);
    }
}
