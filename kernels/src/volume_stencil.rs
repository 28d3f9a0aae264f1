//! A 3-D launch over a volume that is stored flat: x changes fastest, then y, then z.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// The mean of each cell and those of its six face neighbours that exist.
#[kernel]
pub fn volume_stencil(
    cells: View1<f32>,
    mut smoothed: View1Mut<f32>,
    width: u32,
    height: u32,
    depth: u32,
) {
    let x = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let y = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    let z = thread::block_idx().z * thread::block_dim().z + thread::thread_idx().z;
    if x >= width || y >= height || z >= depth {
        return;
    }
    let plane = width * height;
    let i = z * plane + y * width + x;

    let (mut sum, mut count) = (cells[i], 1.0);
    let mut add_neighbours = |position: u32, extent: u32, stride: u32| {
        if position > 0 {
            sum += cells[i - stride];
            count += 1.0;
        }
        if position + 1 < extent {
            sum += cells[i + stride];
            count += 1.0;
        }
    };
    add_neighbours(x, width, 1);
    add_neighbours(y, height, width);
    add_neighbours(z, depth, plane);
    smoothed[i] = sum / count;
}
