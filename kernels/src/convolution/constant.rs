//! The weights move to constant memory. A warp's lanes all want the same one, so it reaches the
//! multiply as an operand, and half of the loads are gone.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, constant};

use super::{RADIUS, SIDE};

constant! {
    /// The host sets them before the launch.
    pub static WEIGHTS: [[f32; SIDE as usize]; SIDE as usize];
}

/// One thread for each pixel.
#[kernel]
pub fn convolution_constant(image: View2<f32>, mut filtered: View2Mut<f32>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < filtered.rows() && col < filtered.cols() {
        let mut sum = 0.0;
        for y in 0..SIDE {
            for x in 0..SIDE {
                let place = (
                    (row + y).wrapping_sub(RADIUS),
                    (col + x).wrapping_sub(RADIUS),
                );
                sum += WEIGHTS.get()[y as usize][x as usize] * image.get_or(place, 0.0);
            }
        }
        filtered[(row, col)] = sum;
    }
}
