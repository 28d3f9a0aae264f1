use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// The negative of an image.
#[kernel]
pub fn invert(image: View2<u8>, mut negative: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < image.rows() && col < image.cols() {
        negative[(row, col)] = 255 - image[(row, col)];
    }
}
