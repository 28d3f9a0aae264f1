use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// Both images are `height` rows of `width` pixels. The grid covers them, with x along a row.
#[kernel]
pub fn mirror(image: View1<u8>, mut mirrored: View1Mut<u8>, width: u32, height: u32) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if col >= width || row >= height {
        return;
    }
    // This thread owns a pixel of the input, and works out where it goes.
    mirrored[(row + 1) * width - 1 - col] = image[row * width + col];
}
