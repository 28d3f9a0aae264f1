//! The tile is fitted to the problem. A 1024 x 1024 product has only 64 tiles of 128 x 128, and half
//! of a large GPU would stand idle. Where that is so, the host launches this kernel, with half the
//! rows in each tile; elsewhere it launches the one before.

use cuda_std::kernel;
use warplab_device::{View2, View2Mut};

use super::pipelined::{THREADS, multiply};
use super::warp_tiles::ThreadTile;

/// The rows of a block's tile.
pub const ROWS: u32 = ThreadTile::<2, THREADS>::BLOCK_ROWS;

/// The pipelined kernel, with 8 x 8 elements a thread.
#[kernel(max_threads = 128, min_blocks = 3, compute = 80)]
pub fn matmul_fitted(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    multiply::<2>(a, b, c);
}
