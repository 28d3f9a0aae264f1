//! Each thread owns a patch of pixels, whose windows overlap. A pixel that it loads serves up to 20
//! of them from a register, so the L1 cache is enough for the halo, and the barrier goes.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, unroll};

use super::constant::WEIGHTS;
use super::{RADIUS, SIDE};

/// The rows of a thread's patch. It has four columns.
pub const ROWS: u32 = 4;

/// A thread loads three aligned fours from each row: its own columns, and those on either side.
#[kernel(max_threads = 256, min_blocks = 4)]
pub fn convolution_registers(image: View2<f32>, mut filtered: View2Mut<f32>) {
    let col = (thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x) * 4;
    let row = (thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y) * ROWS;
    let (top, left) = (row.wrapping_sub(RADIUS), col.wrapping_sub(4));

    let sums = match image.tile((top, left), ROWS + 2 * RADIUS, 12) {
        Some(inside) if image.has_aligned_rows() => convolve(|y, x| inside.load4((y, x))),
        _ => convolve(|y, x| {
            let (y, x) = (top.wrapping_add(y), left.wrapping_add(x));
            let pixel = |i: u32| image.get_or((y, x.wrapping_add(i)), 0.0);
            [pixel(0), pixel(1), pixel(2), pixel(3)]
        }),
    };
    for y in 0..ROWS {
        filtered.store4_clipped((row + y, col), sums[y as usize]);
    }
}

/// Adds each loaded row into every row of the patch whose window holds it.
#[inline(always)]
fn convolve(load4: impl Fn(u32, u32) -> [f32; 4]) -> [[f32; 4]; ROWS as usize] {
    let mut sums = [[0.0; 4]; ROWS as usize];
    unroll!(for y in 0..ROWS + 2 * RADIUS {
        let pixels = [load4(y, 0), load4(y, 4), load4(y, 8)];
        for down in 0..SIDE {
            if down <= y && y - down < ROWS {
                for x in 0..4 {
                    for right in 0..SIDE as usize {
                        let i = 4 + x + right - RADIUS as usize;
                        let weight = WEIGHTS.get()[down as usize][right];
                        sums[(y - down) as usize][x] += weight * pixels[i / 4][i % 4];
                    }
                }
            }
        }
    });
    sums
}
