use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `change(x, y, z) = cells(x, y, z) - cells(x, y, z - 1)`. The grid covers the volume.
#[kernel]
pub fn rise(cells: View1<f32>, mut change: View1Mut<f32>, width: u32, height: u32, depth: u32) {
    let x = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    // TODO: y, z, the guard, and the difference.
}
