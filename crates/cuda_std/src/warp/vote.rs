//! One bit from each lane.

use crate::gpu_only;

/// The lanes that run this instruction together with the caller.
///
/// Lanes that took the same branch need not be together, so take a mask from [`warp_vote_ballot`]
/// where the result depends on it.
#[gpu_only]
#[inline(always)]
pub fn activemask() -> u32 {
    let lanes;
    // SAFETY: it only writes a register.
    unsafe { asm!("activemask.b32 {};", out(reg32) lanes, options(nostack)) };
    lanes
}

/// A word whose bit `i` is set if lane `i` is in `mask` and its `predicate` is true.
///
/// # Safety
///
/// The lanes must follow the [rule for masks](super#masks).
#[gpu_only]
#[inline(always)]
pub unsafe fn warp_vote_ballot(mask: u32, predicate: bool) -> u32 {
    let votes;
    asm!(
        "{{ .reg .pred vote; setp.ne.u32 vote, {1}, 0; vote.sync.ballot.b32 {0}, vote, {2}; }}",
        out(reg32) votes, in(reg32) predicate as u32, in(reg32) mask,
        options(nomem, nostack)
    );
    votes
}

/// Whether `predicate` is true in any lane of `mask`.
///
/// # Safety
///
/// The lanes must follow the [rule for masks](super#masks).
#[inline(always)]
pub unsafe fn warp_vote_any(mask: u32, predicate: bool) -> bool {
    warp_vote_ballot(mask, predicate) != 0
}

/// Whether `predicate` is true in every lane of `mask`.
///
/// # Safety
///
/// The lanes must follow the [rule for masks](super#masks).
#[inline(always)]
pub unsafe fn warp_vote_all(mask: u32, predicate: bool) -> bool {
    !warp_vote_any(mask, !predicate)
}
