//! One value from those of several lanes.

use core::ops::{BitAnd, BitOr, BitXor};

use super::{warp_shuffle_idx, warp_shuffle_xor, warp_vote_ballot, WarpShuffleValue};

/// How [`warp_reduce`] combines two values. `Add` wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum WarpReductionOp {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// The values of the lanes in `mask` combined, in each of those lanes.
///
/// It is made of shuffles, so it needs no `redux` and no GPU of compute capability 8.0.
///
/// # Safety
///
/// The lanes must follow the [rule for masks](super#masks).
#[inline(always)]
pub unsafe fn warp_reduce<T: WarpReduceValue>(mask: u32, value: T, op: WarpReductionOp) -> T {
    let combine = |a: T, b: T| match op {
        WarpReductionOp::Add => T::wrapping_sum(a, b),
        WarpReductionOp::Min => a.min(b),
        WarpReductionOp::Max => a.max(b),
        WarpReductionOp::And => a & b,
        WarpReductionOp::Or => a | b,
        WarpReductionOp::Xor => a ^ b,
    };
    // The mask may name lanes that have returned, or that a short warp lacks.
    let callers = warp_vote_ballot(mask, true);
    if callers == u32::MAX {
        let across = |so_far, distance| {
            let (other, _) = warp_shuffle_xor(u32::MAX, so_far, distance, 32);
            combine(so_far, other)
        };
        return across(across(across(across(across(value, 16), 8), 4), 2), 1);
    }
    let of_lowest = |lanes: u32| warp_shuffle_idx(callers, value, lanes.trailing_zeros(), 32).0;
    let mut total = of_lowest(callers);
    let mut rest = callers & (callers - 1);
    while rest != 0 {
        total = combine(total, of_lowest(rest));
        rest &= rest - 1;
    }
    total
}

/// `u32` or `i32`.
pub trait WarpReduceValue:
    WarpShuffleValue + Copy + Ord + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    #[doc(hidden)]
    fn wrapping_sum(a: Self, b: Self) -> Self;
}

impl WarpReduceValue for u32 {
    #[inline(always)]
    fn wrapping_sum(a: Self, b: Self) -> Self {
        a.wrapping_add(b)
    }
}

impl WarpReduceValue for i32 {
    #[inline(always)]
    fn wrapping_sum(a: Self, b: Self) -> Self {
        a.wrapping_add(b)
    }
}
