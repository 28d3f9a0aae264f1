//! Tiles of 64 x 64, moved 16 bytes at a time. Four times the bytes are in flight for each thread,
//! and global memory sees runs twice as long.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, shared};

/// The side of a tile.
pub const TILE: u32 = 64;
/// The threads in a block.
pub const THREADS: u32 = 256;
/// The rows that the block moves at once.
const STEP: u32 = THREADS / (TILE / 4);

/// Blocks that run together lie along a row of `flipped`: scattered writes cost more than reads.
/// Eight blocks fill a multiprocessor, which leaves a thread 32 registers.
#[kernel(max_threads = 256, min_blocks = 8)]
pub fn transpose_large_tiles(matrix: View2<f32>, mut flipped: View2Mut<f32>) {
    let mut tile = shared![f32; TILE, TILE + 1];
    let t = thread::thread_idx().x % THREADS;
    // A warp covers 4 rows of 32 columns, which keeps both sides of the tile free of conflicts.
    let (x, y) = (t % 8 * 4 + t / (8 * STEP) * 32, t / 8 % STEP);
    let (top, left) = (thread::block_idx().x * TILE, thread::block_idx().y * TILE);

    let mut loaded = [[0.0; 4]; (TILE / STEP) as usize];
    for i in 0..TILE / STEP {
        loaded[i as usize] = matrix.load4_or((top + y + i * STEP, left + x), 0.0);
    }
    for i in 0..TILE / STEP {
        for j in 0..4 {
            tile[(y + i * STEP, x + j)] = loaded[i as usize][j as usize];
        }
    }
    // Nobody may read a cell before its owner has written it.
    thread::sync_threads();
    for i in 0..TILE / STEP {
        let y = y + i * STEP;
        let four = [
            tile[(x, y)],
            tile[(x + 1, y)],
            tile[(x + 2, y)],
            tile[(x + 3, y)],
        ];
        flipped.store4_clipped((left + y, top + x), four);
    }
}
