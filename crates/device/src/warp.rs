//! What the 32 threads of a warp do together, through registers.
//!
//! All 32 lanes must make each call, so the block must be a whole number of warps.

#[cfg(target_os = "cuda")]
use core::arch::asm;
use cuda_std::gpu_only;

use crate::{unroll, Number};

/// The threads in a warp.
pub const SIZE: u32 = 32;

/// This thread's place in its warp, from 0 to 31.
#[gpu_only]
#[inline(always)]
pub fn lane() -> u32 {
    let lane: u32;
    // SAFETY: it reads a special register.
    unsafe { asm!("mov.u32 {}, %laneid;", out(reg32) lane, options(pure, nomem, nostack)) };
    // The compiler cannot see into the instruction. This tells it the range.
    lane % SIZE
}

/// Waits for the whole warp, whose earlier writes to memory each lane then sees.
#[gpu_only]
#[inline(always)]
pub fn sync() {
    // SAFETY: it only waits.
    unsafe { asm!("bar.warp.sync 0xffffffff;", options(nostack)) }
}

macro_rules! shuffle {
    ($(#[$doc:meta])* $name:ident($operand:ident), $instruction:literal) => {
        $(#[$doc])*
        #[gpu_only]
        #[inline(always)]
        pub fn $name<T: Number>(value: T, $operand: u32) -> T {
            value.map_words(|word| {
                let received;
                // SAFETY: it moves registers between lanes.
                unsafe {
                    asm!(
                        $instruction,
                        out(reg32) received, in(reg32) word, in(reg32) $operand,
                        options(nomem, nostack)
                    )
                };
                received
            })
        }
    };
}

shuffle! {
    /// The `value` of lane `from`.
    shuffle(from), "shfl.sync.idx.b32 {}, {}, {}, 31, 0xffffffff;"
}
shuffle! {
    /// The `value` of the lane `distance` below. The first `distance` lanes get their own.
    shuffle_up(distance), "shfl.sync.up.b32 {}, {}, {}, 0, 0xffffffff;"
}
shuffle! {
    /// The `value` of the lane `distance` above. The last `distance` lanes get their own.
    shuffle_down(distance), "shfl.sync.down.b32 {}, {}, {}, 31, 0xffffffff;"
}
shuffle! {
    /// The `value` of lane `lane() ^ mask`.
    shuffle_xor(mask), "shfl.sync.bfly.b32 {}, {}, {}, 31, 0xffffffff;"
}

/// A word whose bit `i` is lane `i`'s `vote`.
#[gpu_only]
#[inline(always)]
pub fn ballot(vote: bool) -> u32 {
    let votes;
    // SAFETY: it moves registers between lanes.
    unsafe {
        asm!(
            "{{ .reg .pred vote; setp.ne.u32 vote, {1}, 0;",
            "vote.sync.ballot.b32 {0}, vote, 0xffffffff; }}",
            out(reg32) votes, in(reg32) vote as u32,
            options(nomem, nostack)
        )
    };
    votes
}

/// Whether any lane's `vote` is true.
#[inline(always)]
pub fn any(vote: bool) -> bool {
    ballot(vote) != 0
}

/// Whether every lane's `vote` is true.
#[inline(always)]
pub fn all(vote: bool) -> bool {
    ballot(vote) == u32::MAX
}

/// The sum of all lanes' values, in every lane.
#[inline(always)]
pub fn sum<T: Number>(value: T) -> T {
    reduce(value, T::plus)
}

/// All lanes' values combined in no fixed order, in every lane: `reduce(x, f32::max)`.
#[inline(always)]
pub fn reduce<T: Number>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
    unroll!(for round in 0..5u32 {
        value = combine(value, shuffle_xor(value, 16 >> round));
    });
    value
}

/// The sum of the values of this lane and of all lanes below it.
#[inline(always)]
pub fn scan<T: Number>(mut value: T) -> T {
    unroll!(for round in 0..5u32 {
        let distance = 1 << round;
        let below = shuffle_up(value, distance);
        if lane() >= distance {
            value = value.plus(below);
        }
    });
    value
}
