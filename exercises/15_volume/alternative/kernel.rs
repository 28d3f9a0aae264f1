use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `change(x, y, z) = cells(x, y, z) - cells(x, y, z - 1)`. The grid covers the volume.
#[kernel]
pub fn rise(cells: View1<f32>, mut change: View1Mut<f32>, width: u32, height: u32, depth: u32) {
    let x = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let y = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    let z = thread::block_idx().z * thread::block_dim().z + thread::thread_idx().z;
    if x >= width || y >= height || z >= depth {
        return;
    }
    let in_plane = |z: u32| (z * height + y) * width + x;
    let below = z.checked_sub(1).map_or(0.0, |z| cells[in_plane(z)]);
    change[in_plane(z)] = cells[in_plane(z)] - below;
}
