//! A tile turns round in shared memory, so that global memory is both read and written along rows.
//! The price: a column of the tile lies in one bank, and reading it is a 32-way conflict.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, shared};

/// The side of a tile, and the width of the block.
pub const TILE: u32 = 32;
/// The height of the block. Each thread moves `TILE / BLOCK_ROWS` elements.
pub const BLOCK_ROWS: u32 = 8;

/// One block for each tile of `matrix`.
#[kernel]
pub fn transpose_tiled(matrix: View2<f32>, flipped: View2Mut<f32>) {
    let tile = shared![f32; TILE, TILE];
    transpose_through(tile, matrix, flipped);
}

#[inline(always)]
pub(super) fn transpose_through(
    mut tile: View2Mut<f32>,
    matrix: View2<f32>,
    mut flipped: View2Mut<f32>,
) {
    let (tx, ty) = (
        thread::thread_idx().x % TILE,
        thread::thread_idx().y % BLOCK_ROWS,
    );
    let (top, left) = (thread::block_idx().y * TILE, thread::block_idx().x * TILE);
    for i in 0..TILE / BLOCK_ROWS {
        let y = ty + i * BLOCK_ROWS;
        tile[(y, tx)] = matrix.get_or((top + y, left + tx), 0.0);
    }
    // Nobody may read a cell before its owner has written it.
    thread::sync_threads();
    for i in 0..TILE / BLOCK_ROWS {
        let y = ty + i * BLOCK_ROWS;
        if left + y < flipped.rows() && top + tx < flipped.cols() {
            flipped[(left + y, top + tx)] = tile[(tx, y)];
        }
    }
}
