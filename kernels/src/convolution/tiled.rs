//! A block copies its pixels, and a halo of `RADIUS` around them, to shared memory. The edges are
//! dealt with once, in that copy, and the 25 reads for each pixel need no guard.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, shared};

use super::constant::WEIGHTS;
use super::{RADIUS, SIDE};

/// The block's width.
pub const WIDTH: u32 = 32;
/// The block's height.
pub const HEIGHT: u32 = 8;

/// One thread for each pixel. The tile is larger than the block, so some threads load several cells.
#[kernel]
pub fn convolution_tiled(image: View2<f32>, mut filtered: View2Mut<f32>) {
    let mut tile = shared![f32; HEIGHT + 2 * RADIUS, WIDTH + 2 * RADIUS];
    let (tx, ty) = (
        thread::thread_idx().x % WIDTH,
        thread::thread_idx().y % HEIGHT,
    );
    let (top, left) = (
        thread::block_idx().y * HEIGHT,
        thread::block_idx().x * WIDTH,
    );

    for pass in 0..2 {
        let cell = (pass * HEIGHT + ty) * WIDTH + tx;
        let (y, x) = (cell / tile.cols(), cell % tile.cols());
        if y < tile.rows() {
            let place = (
                (top + y).wrapping_sub(RADIUS),
                (left + x).wrapping_sub(RADIUS),
            );
            tile[(y, x)] = image.get_or(place, 0.0);
        }
    }
    // Nobody may read a cell before its owner has written it.
    thread::sync_threads();

    let window = tile
        .tile((ty, tx), SIDE, SIDE)
        .expect("the halo is wide enough");
    let mut sum = 0.0;
    for y in 0..SIDE {
        for x in 0..SIDE {
            sum += WEIGHTS.get()[y as usize][x as usize] * window[(y, x)];
        }
    }
    if top + ty < filtered.rows() && left + tx < filtered.cols() {
        filtered[(top + ty, left + tx)] = sum;
    }
}
