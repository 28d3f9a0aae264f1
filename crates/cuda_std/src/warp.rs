//! Functions that work over warps of threads.
//!
//! Warps in CUDA are groups of 32 threads that are dispatched together inside of
//! thread blocks and execute in SIMT fashion.
//!
//! # Masks
//!
//! Bit `i` of a `mask` names lane `i`. The caller must be among those lanes, and each of them that
//! has not returned must make the same call with the same mask. Anything else is undefined on a GPU,
//! and a `warp-mask` finding on the simulator.

mod matching;
mod reduce;
mod shuffle;
mod vote;

use crate::gpu_only;

pub use matching::{warp_match_all, warp_match_any, WarpMatchValue};
pub use reduce::{warp_reduce, WarpReduceValue, WarpReductionOp};
pub use shuffle::{
    warp_shuffle_down, warp_shuffle_idx, warp_shuffle_up, warp_shuffle_xor, WarpShuffleValue,
};
pub use vote::{activemask, warp_vote_all, warp_vote_any, warp_vote_ballot};

/// Synchronizes all of the threads inside of this warp according to `mask`.
///
/// # Safety
///
/// The behavior of this function is undefined if:
/// - Any thread inside `mask` has exited.
/// - The executing thread is not inside of `mask`.
///
/// Moreover, on compute_62 and below, all of the threads inside `mask` must call
/// `sync` with the __exact same__ mask. Otherwise it is undefined behavior.
#[gpu_only]
#[inline(always)]
pub unsafe fn sync_warp(mask: u32) {
    extern "C" {
        #[link_name = "llvm.nvvm.bar.warp.sync"]
        fn sync(mask: u32);
    }

    sync(mask);
}

/// Returns the thread's lane within its warp. This value ranges from `0` to `WARP_SIZE - 1` (`WARP_SIZE` is 32 on all
/// architectures currently).
#[gpu_only]
#[inline(always)]
pub fn lane_id() -> u32 {
    let mut out;
    unsafe {
        asm!(
            "mov.u32 {}, %laneid;",
            out(reg32) out
        );
    }
    out
}
