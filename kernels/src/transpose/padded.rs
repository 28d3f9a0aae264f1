//! One unused column shifts each row of the tile by a bank. A column then lies in all 32 banks, and
//! the conflicts are gone.

use cuda_std::kernel;
use warplab_device::{View2, View2Mut, shared};

use super::tiled::{TILE, transpose_through};

/// The tiled kernel, with 33 elements in a row of its tile.
#[kernel]
pub fn transpose_padded(matrix: View2<f32>, flipped: View2Mut<f32>) {
    let tile = shared![f32; TILE, TILE + 1];
    transpose_through(tile, matrix, flipped);
}
