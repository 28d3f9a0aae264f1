use cuda_std::{kernel, thread};
use warplab_device::{View1, View2Mut};

/// `rgb` has three bytes for each pixel of `gray`, row-major. The grid covers `gray`.
#[kernel]
pub fn to_gray(rgb: View1<u8>, mut gray: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < gray.rows() && col < gray.cols() {
        let first = 3 * (row * gray.cols() + col);
        let channel = |offset: u32| rgb[first + offset] as u32;
        let (red, green, blue) = (channel(0), channel(1), channel(2));
        let weighted = 299 * red + 587 * green + 114 * blue;
        gray[(row, col)] = ((weighted + 500) / 1000) as u8;
    }
}
