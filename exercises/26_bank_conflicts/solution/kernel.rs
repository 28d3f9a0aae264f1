use cuda_std::{kernel, thread};
use warplab_device::{shared, View2, View2Mut};

const TILE: u32 = 32;

/// Blocks of `TILE` x `TILE` threads cover `input`.
#[kernel]
pub fn transpose(input: View2<f32>, mut output: View2Mut<f32>) {
    let (tx, ty) = (thread::thread_idx().x, thread::thread_idx().y);
    let (left, top) = (thread::block_idx().x * TILE, thread::block_idx().y * TILE);
    // Each row starts one bank after the row above it.
    const PITCH: u32 = TILE + 1;
    let mut tile = shared![f32; TILE, PITCH];
    tile[(ty, tx)] = input.get_or((top + ty, left + tx), 0.0);
    // Each thread reads a cell that another one wrote.
    thread::sync_threads();
    if left + ty < output.rows() && top + tx < output.cols() {
        output[(left + ty, top + tx)] = tile[(tx, ty)];
    }
}
