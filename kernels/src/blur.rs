//! Each thread reads its pixel's neighbours too, and so must mind the edges.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// The box reaches this many pixels to each side.
pub const RADIUS: i32 = 1;

/// The mean, rounded down, of the pixels in the box that exist. Both images: height x width.
#[kernel]
pub fn blur(image: View2<u8>, mut blurred: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row >= image.rows() || col >= image.cols() {
        return;
    }
    let (reach, side) = (RADIUS as u32, 2 * RADIUS as u32 + 1);
    let corner = (row.wrapping_sub(reach), col.wrapping_sub(reach));
    blurred[(row, col)] = match image.tile(corner, side, side) {
        // Away from the edges the whole box exists. The compiler sees that, and drops the guards.
        Some(whole_box) => mean_around(whole_box, reach, reach),
        None => mean_around(image, row, col),
    };
}

#[inline(always)]
fn mean_around(image: View2<u8>, row: u32, col: u32) -> u8 {
    let (mut sum, mut count) = (0, 0);
    for down in -RADIUS..RADIUS + 1 {
        for right in -RADIUS..RADIUS + 1 {
            // -1 becomes `u32::MAX`, so one comparison guards both edges.
            let (y, x) = ((row as i32 + down) as u32, (col as i32 + right) as u32);
            if y < image.rows() && x < image.cols() {
                sum += image[(y, x)] as u32;
                count += 1;
            }
        }
    }
    (sum / count) as u8
}
