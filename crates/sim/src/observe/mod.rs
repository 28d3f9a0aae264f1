//! What the executor tells those who watch a launch: the checks, the counters and the trace.

mod cost;
mod counters;
mod dtypes;
mod endings;
mod pattern;
mod race;
mod scene;
mod trace;
mod unwritten;
mod usage;
mod watcher;
pub(crate) mod wording;

pub(crate) use dtypes::{Moved, Numbers};
pub(crate) use race::{Intent, Purpose, Reach};
pub(crate) use watcher::Watcher;

use crate::registers::{Mask, WARP};
use crate::{Element, Launch, Location, Operation, Options, Report, Space};

/// What is known of a launch before it starts.
#[derive(Clone)]
pub(crate) struct Scene<'a> {
    pub launch: &'a Launch,
    pub options: &'a Options,
    /// Indexed by program counter.
    pub sites: &'a [Site],
    /// Everything that is addressable, indexed by `Access::region`.
    pub regions: &'a [Region],
    /// Whether the kernel reads the x, y and z of `%tid` or `%ctaid`.
    pub axes_read: [bool; 3],
    /// Where the kernel starts.
    pub entry: Location,
    pub language: wording::Language,
}

/// One decoded instruction.
pub(crate) struct Site {
    pub location: Location,
    /// The user's calls that it was inlined through, outermost first. Only kept for a call, and
    /// where threads wait for one another.
    pub inlined_at: Box<[Location]>,
    /// Whether the lanes that meet here must all come from one call in the source.
    pub is_one_call: bool,
    /// Whether `location` is in the user's own code. If not, a caller's may be.
    pub in_user_code: bool,
    /// 0 for a step that the decoder added, and so for what a GPU would not count.
    pub instructions: u8,
    pub moved: Moved,
    pub flops: u8,
    pub intent: Intent,
    /// What a thread uses by reaching it.
    pub feature: Option<crate::Feature>,
    pub is_shuffle: bool,
}

/// An allocation, a module variable, a shared array, or the threads' stacks.
pub(crate) struct Region {
    pub name: String,
    pub space: Space,
    /// Bytes; for each block if shared, and for each thread if local.
    pub size: u64,
    pub element: Element,
    /// For a shared array whose declaration gives them, its extents, outermost first.
    pub declared_extents: Option<Vec<u64>>,
    /// Where a GPU would put it, as far as sectors and banks depend on that.
    pub hardware_address: u64,
    /// Its index in `Launch::buffers`.
    pub buffer: Option<usize>,
}

/// Some lanes of a warp at one instruction.
#[derive(Clone, Copy)]
pub(crate) struct At<'a> {
    /// The place of the block among the resident ones. It is used again after the block ends.
    pub slot: usize,
    /// The warp's number within its block.
    pub warp: u32,
    pub lanes: Mask,
    pub pc: u32,
    /// The program counters of the calls that led here, outermost first.
    pub callers: &'a [u32],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ordering {
    Weak,
    Volatile,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scope {
    Block,
    Device,
}

/// An aligned access inside one region. Lanes in different regions make one access for each.
pub(crate) struct Access<'a> {
    pub region: usize,
    pub operation: Operation,
    pub ordering: Ordering,
    pub scope: Scope,
    /// Bytes for each lane, a whole vector's for a vector access.
    pub size: u32,
    /// Byte offsets into the region; meaningless in inactive lanes.
    pub offsets: &'a [u64; WARP],
    /// For an atomic, the lanes that stored: a failed compare-and-swap only reads.
    pub stored: Mask,
    /// The lanes whose store left the memory as it was, with the lanes storing in their order.
    pub unchanged: Mask,
    /// The region's bytes after the access: the block's own if shared, empty if local.
    pub bytes: &'a [u8],
}

/// Watches a launch. One that is watched runs on one core, so events come in one order.
pub(crate) trait Observer {
    fn block_started(&mut self, slot: usize, block: [u32; 3]);
    fn block_ended(&mut self, slot: usize);
    /// The lanes are about to run the straight line from `at.pc` up to, but not including, `end`.
    fn running(&mut self, at: At, end: u32);
    /// A conditional branch, which the lanes in `taken` took.
    fn branched(&mut self, at: At, taken: Mask);
    fn accessed(&mut self, at: At, access: Access);
    /// An asynchronous copy may write from now on. It is `accessed` when it is waited for.
    fn copy_started(&mut self, at: At, access: Access);
    fn copies_committed(&mut self, at: At);
    /// The lanes waited for all their copies but the last `groups` groups.
    fn copies_awaited(&mut self, at: At, groups: u32);
    fn fenced(&mut self, at: At, ordering: Ordering, scope: Scope);
    /// `malloc` handed out these bytes, whose past is of no more interest.
    fn allocated(&mut self, region: usize, bytes: std::ops::Range<u64>);
    /// `bar.warp.sync` released these lanes. Those that it names and that have ended are among them.
    fn warp_synchronized(&mut self, at: At);
    /// The lanes arrived at a block barrier, and do not wait for it.
    fn arrived(&mut self, at: At, barrier: usize);
    /// A block barrier released these lanes. Lanes that only arrived are in `arrived`. One that
    /// is `for_all` waited for the whole block, and so for the threads that have ended too.
    fn block_synchronized(&mut self, barrier: usize, waited: &[At], arrived: &[At], for_all: bool);
    /// The lanes can go no further than `pc`, if that is known. They are `exited` next, as faulted.
    fn stranded(&mut self, at: At, reason: crate::Stop, pc: Option<u32>);
    /// The lanes ended: normally, or by a fault that the executor reports.
    fn exited(&mut self, at: At, faulted: bool);
    /// Adds what was seen to the executor's own findings.
    fn finish(self, report: &mut Report);
}
