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
    for y in row.saturating_sub(1)..(row + 2).min(image.rows()) {
        for x in col.saturating_sub(1)..(col + 2).min(image.cols()) {
            sum += image[(y, x)] as u32;
            count += 1;
        }
    }
    blurred[(row, col)] = (sum / count) as u8;
}
