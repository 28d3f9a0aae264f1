//! What the threads of a warp do together, through registers.
//!
//! A warp has 32 lanes, but the last one of a block has only the threads that are left: see [`lanes`].
//! Every lane that the warp has must make each shuffle, vote, sum and scan. If one returns or
//! branches past it, the launch fails, so give a lane with no work a neutral value instead.

#[cfg(target_os = "cuda")]
use core::arch::asm;
use cuda_std::{gpu_only, thread};

use crate::number::Number;
use crate::place::{thread_in_block, threads_in_block};
use crate::plain::Plain;
use crate::{absent, unroll};

/// The threads in a whole warp.
pub const SIZE: u32 = 32;

/// This thread's place in its warp, from 0 to 31.
#[gpu_only]
#[inline(always)]
pub fn lane() -> u32 {
    let lane: u32;
    // SAFETY: it reads a special register.
    unsafe { asm!("mov.u32 {}, %laneid;", out(reg32) lane, options(pure, nomem, nostack)) };
    // The compiler cannot see into inline PTX, so this tells it that the lane is below 32.
    lane % SIZE
}

/// This warp's place in a 1-D block. All its lanes must call this.
#[inline(always)]
pub fn index() -> u32 {
    // The shuffle shows ptxas that all lanes have one value, so that it can use a uniform register.
    shfl_idx(thread::thread_idx().x / SIZE, 0, SIZE - 1) % SIZE
}

/// True in one lane of a whole warp, and in the same one each time. It needs `compute = 90`.
#[gpu_only]
#[inline(always)]
pub fn elect() -> bool {
    let elected: u32;
    // SAFETY: it only picks a lane.
    unsafe {
        asm!(
            "{{ .reg .pred elected; elect.sync _|elected, 0xffffffff; selp.u32 {}, 1, 0, elected; }}",
            out(reg32) elected,
            options(nomem, nostack)
        )
    };
    elected != 0
}

/// The threads in this warp. In a block of 40, that is 32 for the first warp and 8 for the second.
#[inline(always)]
pub fn lanes() -> u32 {
    (threads_in_block() - thread_in_block() / SIZE * SIZE).min(SIZE)
}

/// Waits for every lane that has not returned. Each lane then sees what the others wrote before the call.
#[gpu_only]
#[inline(always)]
pub fn sync() {
    // SAFETY: it only waits.
    unsafe { asm!("bar.warp.sync 0xffffffff;", options(nostack)) }
}

/// The `value` of lane `from % 32`. The launch fails if the warp has no such lane.
#[inline(always)]
pub fn shuffle<T: Plain>(value: T, from: u32) -> T {
    sync_with_lane(from % SIZE);
    shfl_idx(value, from, SIZE - 1)
}

/// The `value` of the lane `distance` below. The first `distance` lanes get their own.
#[inline(always)]
pub fn shuffle_up<T: Plain>(value: T, distance: u32) -> T {
    sync_all_lanes();
    shfl_up(value, distance.min(SIZE), 0)
}

/// The `value` of the lane `distance` above. The last `distance` lanes that the warp has get their own.
#[inline(always)]
pub fn shuffle_down<T: Plain>(value: T, distance: u32) -> T {
    shfl_down(value, distance.min(SIZE), sync_all_lanes() - 1)
}

/// The `value` of lane `(lane() ^ mask) % 32`. The launch fails if the warp has no such lane.
#[inline(always)]
pub fn shuffle_xor<T: Plain>(value: T, mask: u32) -> T {
    sync_with_lane((lane() ^ mask) % SIZE);
    shfl_bfly(value, mask, SIZE - 1)
}

/// A word whose bit `i` is lane `i`'s `vote`, or 0 if the warp has no such lane.
#[inline(always)]
pub fn ballot(vote: bool) -> u32 {
    sync_all_lanes();
    vote_ballot(vote)
}

/// Whether any lane's `vote` is true.
#[inline(always)]
pub fn any(vote: bool) -> bool {
    ballot(vote) != 0
}

/// Whether every lane's `vote` is true.
#[inline(always)]
pub fn all(vote: bool) -> bool {
    !any(!vote)
}

/// The sum of all lanes' values, in every lane.
#[inline(always)]
pub fn sum<T: Number>(value: T) -> T {
    reduce(value, T::plus)
}

/// All lanes' values combined in no fixed order, in every lane: `reduce(x, f32::max)`.
#[inline(always)]
pub fn reduce<T: Plain>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
    let lanes = sync_all_lanes();
    if lanes == SIZE {
        unroll!(for round in 0..5u32 {
            value = combine(value, shfl_bfly(value, 16 >> round, SIZE - 1));
        });
        return value;
    }
    // In a short warp some lanes have no partner, so only lane 0 gets the total, and hands it out.
    unroll!(for round in 0..5u32 {
        let distance = 16 >> round;
        let above = shfl_down(value, distance, lanes - 1);
        if lane() + distance < lanes {
            value = combine(value, above);
        }
    });
    shfl_idx(value, 0, SIZE - 1)
}

/// The sum of the values of this lane and of all lanes below it.
#[inline(always)]
pub fn scan<T: Number>(mut value: T) -> T {
    sync_all_lanes();
    unroll!(for round in 0..5u32 {
        let distance = 1 << round;
        let below = shfl_up(value, distance, 0);
        if lane() >= distance {
            value = value.plus(below);
        }
    });
    value
}

/// The values of all lanes up to this one, combined in their order as `combine(earlier, later)`.
#[inline(always)]
pub fn scan_with<T: Plain>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
    sync_all_lanes();
    unroll!(for round in 0..5u32 {
        let distance = 1 << round;
        let below = shfl_up(value, distance, 0);
        if lane() >= distance {
            value = combine(below, value);
        }
    });
    value
}

/// Waits for the warp, and gives its number of lanes. The launch fails if a lane skips this call.
///
/// Without this check, a GPU would go on after a lane has returned, and a shuffle from it would give garbage.
#[inline(always)]
fn sync_all_lanes() -> u32 {
    let callers = callers();
    if callers == u32::MAX {
        return SIZE;
    }
    // A branch on a vote goes the same way in all lanes. ptxas knows that, and so leaves out the test for
    // diverged lanes that it would otherwise put before each shuffle.
    if vote_ballot(callers.count_ones() != lanes()) != 0 {
        absent::lanes_skip(callers, lanes());
    }
    callers.count_ones()
}

/// Like [`sync_all_lanes`], and the launch also fails if the warp has no lane `from`.
#[inline(always)]
fn sync_with_lane(from: u32) {
    let lanes = sync_all_lanes();
    if from >= lanes {
        absent::no_such_lane(from, lanes);
    }
}

/// A mask of the lanes whose `$vote` is true. `$end` follows the instruction on its line.
#[cfg(target_os = "cuda")]
macro_rules! ballot {
    ($vote:expr, $end:literal) => {{
        let votes;
        // SAFETY: it moves registers between lanes.
        unsafe {
            asm!(
                "{{ .reg .pred vote; setp.ne.u32 vote, {1}, 0;",
                concat!("vote.sync.ballot.b32 {0}, vote, 0xffffffff;", $end),
                out(reg32) votes, in(reg32) $vote as u32,
                options(nomem, nostack)
            )
        };
        votes
    }};
}

/// The lanes that make this call. The PTX comment asks the simulator to check that they all came from
/// the same call in the source, and not, say, from the two arms of an `if`.
#[gpu_only]
#[inline(always)]
fn callers() -> u32 {
    ballot!(true, " // warplab:one_call\n    }}")
}

#[gpu_only]
#[inline(always)]
pub(crate) fn vote_ballot(vote: bool) -> u32 {
    ballot!(vote, " }}")
}

macro_rules! shfl {
    ($name:ident, $instruction:literal) => {
        /// Only the low five bits of `operand` count. A lane whose source lies past the lane `limit`
        /// gets its own value.
        #[gpu_only]
        #[inline(always)]
        pub(crate) fn $name<T: Plain>(value: T, operand: u32, limit: u32) -> T {
            value.exchange(|word| {
                let received;
                // SAFETY: it moves registers between lanes.
                unsafe {
                    asm!(
                        $instruction,
                        out(reg32) received, in(reg32) word, in(reg32) operand, in(reg32) limit,
                        options(nomem, nostack)
                    )
                };
                received
            })
        }
    };
}

shfl!(shfl_idx, "shfl.sync.idx.b32 {}, {}, {}, {}, 0xffffffff;");
shfl!(shfl_up, "shfl.sync.up.b32 {}, {}, {}, {}, 0xffffffff;");
shfl!(shfl_down, "shfl.sync.down.b32 {}, {}, {}, {}, 0xffffffff;");
shfl!(shfl_bfly, "shfl.sync.bfly.b32 {}, {}, {}, {}, 0xffffffff;");
