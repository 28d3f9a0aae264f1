//! Kernels in PTX modules other than the crate's own.

use cuda_std::{kernel, thread};
use warplab_device::{View1Mut, View2, copy, shared};

use crate::FACTORS;

#[kernel]
pub fn read_constants_elsewhere(mut out: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    out[t] = FACTORS.get()[t as usize];
}

#[kernel(compute = 80)]
pub fn read_constants_on_compute_80(mut out: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    out[t] = FACTORS.get()[t as usize];
}

/// Gives the last row of a matrix of 4 x 32, through a copy by 32 threads.
#[kernel(compute = 80)]
pub fn copy_a_tile(matrix: View2<f32>, mut out: View1Mut<f32>) {
    let mut tile = shared![f32; 4, 32];
    copy::tile(matrix, (0, 0), tile.tile_mut((0, 0), 4, 32).unwrap(), 32);
    copy::commit();
    copy::wait::<0>();
    thread::sync_threads();
    let t = thread::index();
    out[t] = tile[(3, t)];
}
