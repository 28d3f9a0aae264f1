//! One thread for each element. A warp reads along a row, but writes down a column, where each
//! 4-byte store costs a 32-byte sector.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// `matrix`: height x width, and `flipped`: width x height.
#[kernel]
pub fn transpose_naive(matrix: View2<f32>, mut flipped: View2Mut<f32>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < matrix.rows() && col < matrix.cols() {
        flipped[(col, row)] = matrix[(row, col)];
    }
}
