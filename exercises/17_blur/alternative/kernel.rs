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
    let (mut sum, mut count) = (0, 0);
    for cell in 0..9 {
        // -1 wraps to `u32::MAX`, so one comparison guards both edges.
        let y = (row + cell / 3).wrapping_sub(1);
        let x = (col + cell % 3).wrapping_sub(1);
        if y < image.rows() && x < image.cols() {
            sum += image[(y, x)] as u32;
            count += 1;
        }
    }
    blurred[(row, col)] = (sum / count) as u8;
}
