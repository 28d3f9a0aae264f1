//! One remembered access in 64 bits: from the top, its block, its epoch, its thread and its use.

use super::order::Order;
use crate::Operation;
use crate::observe::Scope;

pub(super) type Record = u64;

pub(super) const EMPTY: Record = 0;
/// A write that is not remembered, and so races with nothing.
pub(super) const FORGOTTEN: Record = 1;
/// Marks one of several unordered stores of one value.
pub(super) const SAME_VALUE: Record = 1 << 15;
pub(super) const MOST_USES: usize = SAME_VALUE as usize;

const THREAD_SHIFT: u32 = 16;
const EPOCH_SHIFT: u32 = THREAD_SHIFT + 10;
const THREAD_BITS: u64 = (1 << EPOCH_SHIFT) - (1 << THREAD_SHIFT);
const MOST_BLOCK_BITS: u32 = 26;

/// How an instruction uses memory. A record holds an index into a list of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Use {
    /// In the user's own code.
    pub pc: u32,
    pub operation: Operation,
    /// For an atomic access: the threads whose own atomic accesses do not race with it.
    pub atomic_within: Option<Scope>,
    pub is_volatile: bool,
}

pub(super) fn use_of(record: Record) -> usize {
    (record % SAME_VALUE) as usize
}

pub(super) fn thread_of(record: Record) -> usize {
    ((record & THREAD_BITS) >> THREAD_SHIFT) as usize
}

/// Blocks take the bits that the grid needs, and epochs get the rest.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    block_shift: u32,
}

impl Layout {
    pub fn new(blocks: u64) -> Self {
        Self {
            block_shift: blocks
                .max(1)
                .leading_zeros()
                .max(u64::BITS - MOST_BLOCK_BITS),
        }
    }

    pub fn block_of(self, record: Record) -> u64 {
        (record >> self.block_shift) - 1
    }

    pub fn epoch_of(self, record: Record) -> u64 {
        (record % (1 << self.block_shift)) >> EPOCH_SHIFT
    }

    /// Stamps a warp's access, unless its block, its epoch or its use is too large for a record.
    #[inline]
    pub fn stamp(self, order: &Order, warp: u32, using: usize) -> Option<Stamp> {
        let fits = (order.block + 1) >> (u64::BITS - self.block_shift) == 0
            && order.epoch >> (self.block_shift - EPOCH_SHIFT) == 0
            && using < MOST_USES;
        let block_start = (order.block + 1) << self.block_shift;
        fits.then_some(Stamp {
            first_lane: block_start
                | order.epoch << EPOCH_SHIFT
                | u64::from(warp) << (THREAD_SHIFT + 5)
                | using as u64,
            block_start,
            settled: order.settled << EPOCH_SHIFT,
            identity: u64::MAX << self.block_shift | THREAD_BITS,
        })
    }
}

/// Makes the records of one access, and answers the usual questions about others without a clock.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    first_lane: Record,
    block_start: Record,
    settled: u64,
    identity: u64,
}

impl Stamp {
    #[inline]
    pub fn record(self, lane: usize) -> Record {
        self.first_lane | (lane as u64) << THREAD_SHIFT
    }

    /// Whether it is no access at all, or one of this block from before its last barrier.
    #[inline]
    pub fn is_settled(self, record: Record) -> bool {
        (record <= FORGOTTEN) | (record.wrapping_sub(self.block_start) < self.settled)
    }

    /// 0 for one thread; then larger for one warp, for one block, and for two blocks.
    #[inline]
    pub fn distance(self, a: Record, b: Record) -> u64 {
        (a ^ b) & self.identity
    }

    /// Whether `record` is plainly over before `now`.
    #[inline]
    pub fn is_past(self, record: Record, now: Record) -> bool {
        self.is_settled(record) | (self.distance(record, now) == 0)
    }

    /// Remembers the first and the last lane that read a cell. Of all its readers, the cell keeps
    /// the earliest that may still race and the one farthest from that: few barriers order both.
    #[inline]
    pub fn add_readers(self, readers: &mut [Record; 2], first: Record, last: Record) {
        let [old_near, old_far] = *readers;
        let near = if self.is_past(old_near, first) {
            first
        } else {
            old_near
        };
        let keeps_far =
            !self.is_settled(old_far) & (self.distance(old_far, near) > self.distance(last, near));
        *readers = [near, if keeps_far { old_far } else { last }];
    }
}
