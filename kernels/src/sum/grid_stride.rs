//! The grid is only as large as the GPU, and strides through the values with 16-byte loads. Nearly
//! all additions then stay in one thread's registers, and the block's sum is paid for once.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, block};

/// The 16-byte loads that a thread has in flight.
pub const LOADS: u32 = 4;

/// A block takes a tile of `4 * LOADS` values a thread, and then the one a grid further on.
#[kernel]
pub fn sum_grid_stride(values: View1<f32>, mut total: View1Mut<f32>) {
    let (t, threads) = (thread::thread_idx().x, thread::block_dim().x);
    let tile_len = 4 * LOADS * threads;
    let whole_tiles = values.len() / tile_len;

    let mut sum = 0.0;
    let mut tile = thread::block_idx().x;
    while tile < whole_tiles {
        let own = values.tile(tile * tile_len + 4 * t, 4 * (LOADS - 1) * threads + 4);
        let own = own.expect("the tile is whole");
        let mut loaded = [[0.0; 4]; LOADS as usize];
        for i in 0..LOADS {
            loaded[i as usize] = own.load4(4 * i * threads);
        }
        for i in 0..LOADS as usize {
            let [a, b, c, d] = loaded[i];
            sum += (a + b) + (c + d);
        }
        tile += thread::grid_dim().x;
    }
    // The values past the last whole tile go to the block whose turn it is.
    if tile == whole_tiles {
        let mut i = tile * tile_len + t;
        while i < values.len() {
            sum += values[i];
            i += threads;
        }
    }

    let sum = block::sum(sum);
    if t == 0 {
        total.atomic(0).add(sum);
    }
}
