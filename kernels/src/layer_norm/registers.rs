//! The block keeps its row in registers, as in `softmax_registers`. A second pass then costs no load,
//! so the plain formula for the variance is the cheapest again.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View2, View2Mut, block, unroll};

use super::inverse_deviation;
use crate::softmax::registers::{cols_not_held, first_col};

/// The 16-byte loads of each thread. A block of 256 threads holds a row of 4,096.
pub const LOADS: usize = 4;

/// Whether `layer_norm_registers` takes such rows.
#[inline(always)]
pub const fn is_held_in_fours(cols: u32, threads: u32) -> bool {
    cols % 4 == 0 && cols <= 4 * LOADS as u32 * threads
}

/// With no checks for a ragged end, it needs few registers, so that more blocks have loads in flight.
#[kernel(max_threads = 1024, min_blocks = 1)]
pub fn layer_norm_registers(x: View2<f32>, weight: View1<f32>, bias: View1<f32>, y: View2Mut<f32>) {
    assert!(
        is_held_in_fours(x.cols(), thread::block_dim().x),
        "such rows need `layer_norm_registers_ragged`"
    );
    normalize::<true>(x, weight, bias, y);
}

/// If the row is longer than the block can hold, the rest is read three times, as in `layer_norm_block`.
#[kernel(max_threads = 1024)]
pub fn layer_norm_registers_ragged(
    x: View2<f32>,
    weight: View1<f32>,
    bias: View1<f32>,
    y: View2Mut<f32>,
) {
    normalize::<false>(x, weight, bias, y);
}

/// With `IN_FOURS`, the block holds all of the row, and each load is inside it or wholly past its end.
#[inline(always)]
fn normalize<const IN_FOURS: bool>(
    x: View2<f32>,
    weight: View1<f32>,
    bias: View1<f32>,
    mut y: View2Mut<f32>,
) {
    let (row, cols) = (thread::block_idx().x, x.cols());
    if row >= x.rows() {
        return;
    }
    let rest = || cols_not_held(LOADS, if IN_FOURS { 0 } else { cols });
    let mut held = [[0.0; 4]; LOADS];
    unroll!(for load in 0..LOADS {
        let place = (row, first_col(load));
        if !IN_FOURS {
            held[load] = x.load4_or(place, 0.0);
        } else if place.1 < cols {
            held[load] = x.load4(place);
        }
    });

    let mut sum = 0.0;
    unroll!(for i in 0..4 * LOADS {
        sum += held[i / 4][i % 4];
    });
    for col in rest() {
        sum += x[(row, col)];
    }
    let mean = block::sum(sum) / cols as f32;

    let mut squares = 0.0;
    unroll!(for i in 0..4 * LOADS {
        let distance = &mut held[i / 4][i % 4];
        *distance -= mean;
        if first_col(i / 4) + if IN_FOURS { 0 } else { i as u32 % 4 } < cols {
            squares += *distance * *distance;
        }
    });
    for col in rest() {
        squares += (x[(row, col)] - mean) * (x[(row, col)] - mean);
    }
    let scale = inverse_deviation(block::sum(squares), cols);

    unroll!(for load in 0..LOADS {
        let col = first_col(load);
        let scaled = |weights: [f32; 4], mut results: [f32; 4]| {
            unroll!(for i in 0..4usize {
                results[i] += held[load][i] * scale * weights[i];
            });
            results
        };
        if !IN_FOURS {
            let results = scaled(weight.load4_or(col, 0.0), bias.load4_or(col, 0.0));
            y.store4_clipped((row, col), results);
        } else if col < cols {
            y.store4((row, col), scaled(weight.load4(col), bias.load4(col)));
        }
    });
    for col in rest() {
        y[(row, col)] = (x[(row, col)] - mean) * scale * weight[col] + bias[col];
    }
}
