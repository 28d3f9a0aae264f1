//! The block keeps its row in registers. So it reads each element once, with 16-byte loads that are
//! all in flight together, and moves no more bytes than a copy.

use core::f32::consts::LOG2_E;

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, block, fast_exp2, unroll};

use super::block::own_cols;

/// The 16-byte loads of each thread. A block of 128 threads holds a row of 4,096.
pub const LOADS: usize = 8;

/// If the row is longer than the block can hold, the rest is read three times, as in `softmax_block`.
#[kernel(max_threads = 1024, min_blocks = 1)]
pub fn softmax_registers(x: View2<f32>, mut y: View2Mut<f32>) {
    let row = thread::block_idx().x;
    if row >= x.rows() {
        return;
    }
    let mut held = const { [[0.0; 4]; LOADS] };
    unroll!(for load in 0..LOADS {
        held[load] = x.load4_or((row, first_col(load)), f32::NEG_INFINITY);
    });

    let mut max = f32::NEG_INFINITY;
    unroll!(for i in 0..4 * LOADS {
        max = max.max(held[i / 4][i % 4]);
    });
    for col in cols_not_held(LOADS, x.cols()) {
        max = max.max(x[(row, col)]);
    }
    let max = block::reduce(max, f32::NEG_INFINITY, f32::max);

    let weight = |value: f32| fast_exp2((value - max) * LOG2_E);
    let mut sum = 0.0;
    unroll!(for i in 0..4 * LOADS {
        held[i / 4][i % 4] = weight(held[i / 4][i % 4]);
        sum += held[i / 4][i % 4];
    });
    for col in cols_not_held(LOADS, x.cols()) {
        sum += weight(x[(row, col)]);
    }
    let scale = 1.0 / block::sum(sum);

    unroll!(for load in 0..LOADS {
        let [a, b, c, d] = held[load];
        y.store4_clipped(
            (row, first_col(load)),
            [a * scale, b * scale, c * scale, d * scale],
        );
    });
    for col in cols_not_held(LOADS, x.cols()) {
        y[(row, col)] = weight(x[(row, col)]) * scale;
    }
}

/// Where one of this thread's loads starts.
#[inline(always)]
pub(crate) fn first_col(load: usize) -> u32 {
    4 * (load as u32 * thread::block_dim().x + thread::thread_idx().x)
}

#[inline(always)]
pub(crate) fn cols_not_held(loads: usize, cols: u32) -> impl Iterator<Item = u32> {
    own_cols(4 * loads as u32 * thread::block_dim().x, cols)
}
