use cuda_std::glam::UVec3;
use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `change(x, y, z) = cells(x, y, z) - cells(x, y, z - 1)`. The grid covers the volume.
#[kernel]
pub fn rise(cells: View1<f32>, mut change: View1Mut<f32>, width: u32, height: u32, depth: u32) {
    // The indices are vectors, so one formula serves all three axes.
    let UVec3 { x, y, z } = thread::block_idx() * thread::block_dim() + thread::thread_idx();
    if x >= width || y >= height || z >= depth {
        return;
    }
    let in_plane = |z: u32| (z * height + y) * width + x;
    let below = z.checked_sub(1).map_or(0.0, |z| cells[in_plane(z)]);
    change[in_plane(z)] = cells[in_plane(z)] - below;
}
