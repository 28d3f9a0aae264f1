//! cuda_std's warp functions, which name their lanes with a mask. Each launch is one warp.

use cuda_std::warp::*;
use cuda_std::{f16, kernel};
use warplab_device::{Plain, View1, View1Mut, View2Mut};

/// The rows are the shuffles by index, up, down and across.
#[kernel(instances = [<i8>, <f16>, <f32>, <u64>, <f64>, <i128>])]
pub fn shuffles<T: Plain + WarpShuffleValue>(
    values: View1<T>,
    operand: u32,
    width: u32,
    mut out: View2Mut<T>,
    mut in_range: View2Mut<bool>,
) {
    let lane = lane_id();
    let value = values[lane];
    // SAFETY: all lanes make each call.
    let results = unsafe {
        [
            warp_shuffle_idx(u32::MAX, value, operand, width),
            warp_shuffle_up(u32::MAX, value, operand, width),
            warp_shuffle_down(u32::MAX, value, operand, width),
            warp_shuffle_xor(u32::MAX, value, operand, width),
        ]
    };
    for (row, result) in (0..).zip(results) {
        (out[(row, lane)], in_range[(row, lane)]) = result;
    }
}

/// The lanes of `mask` vote, match and reduce. The others return.
#[kernel]
pub fn among(mask: u32, values: View1<i32>, mut out: View1Mut<[u32; 15]>) {
    let lane = lane_id();
    if mask >> lane & 1 == 0 {
        return;
    }
    let value = values[lane];
    let active = activemask();
    // SAFETY: just the lanes of `mask` are here.
    out[lane] = unsafe {
        [
            (active >> lane & 1 == 1 && active & !mask == 0).into(),
            warp_vote_ballot(mask, value < 0),
            warp_vote_any(mask, value < 0).into(),
            warp_vote_all(mask, value < 0).into(),
            warp_match_any(mask, value),
            warp_match_any(mask, f64::from(value)),
            warp_match_all(mask, value as f32).unwrap_or(0),
            warp_match_all(mask, i64::from(value) << 32).unwrap_or(0),
            warp_reduce(mask, value, WarpReductionOp::Add) as u32,
            warp_reduce(mask, value, WarpReductionOp::Min) as u32,
            warp_reduce(mask, value, WarpReductionOp::Max) as u32,
            warp_reduce(mask, value as u32, WarpReductionOp::Max),
            warp_reduce(mask, value as u32, WarpReductionOp::And),
            warp_reduce(mask, value as u32, WarpReductionOp::Or),
            warp_reduce(mask, value as u32, WarpReductionOp::Xor),
        ]
    };
}

/// Every lane calls, whether `mask` names it or not.
///
/// # Safety
///
/// `mask` must name them all.
#[kernel]
pub unsafe fn vote_with(mask: u32, mut out: View1Mut<u32>) {
    out[lane_id()] = unsafe { warp_vote_ballot(mask, true) };
}
