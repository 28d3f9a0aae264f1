use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// The two images have the same extents, and the grid covers them.
#[kernel]
pub fn box_blur(image: View2<u8>, mut blurred: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row >= image.rows() || col >= image.cols() {
        return;
    }
    // TODO: take the mean of the box.
    blurred[(row, col)] = image[(row, col)];
}
