//! Findings about a block barrier that not all of the block's threads come to.

use std::collections::{BTreeMap, HashMap};

use super::barrier::barrier_of;
use super::block::{Block, Ended};
use super::faults::{Cause, Complaint, Culprit};
use super::paths::{Miss, Party, Surroundings};
use super::stalls::Waiter;
use super::warp::Strand;
use super::worker::Worker;
use crate::registers::{Mask, WARP, each_lane};
use crate::{Kind, Severity};

pub(super) const SAME_BARRIER: &str = "move the barrier out of the branch or loop, so that every \
    thread of the block comes to the same one";

/// The barriers that have been missed, by their calls and their own place. Every block may miss one.
pub(super) type Missed<'a> = HashMap<Vec<u32>, Surroundings<'a>>;
const REMEMBERED: usize = 32;

impl Waiter<'_> {
    fn party<'b>(&self, block: &'b Block) -> Party<'b> {
        Party {
            directions: &block.warps[self.culprit.thread as usize / WARP].directions,
            lanes: self.strand.lanes,
        }
    }

    /// The calls that led to its barrier, outermost first, and then the barrier.
    fn frames(&self, block: &Block) -> Vec<u32> {
        let mut frames = Vec::new();
        block.warps[self.culprit.thread as usize / WARP].callers(self.strand.meeting, &mut frames);
        frames.push(self.strand.pc);
        frames
    }
}

impl<'a> Worker<'a, '_> {
    /// Looks at a barrier for the whole block as it opens.
    pub fn check_convergence(&mut self, block: &mut Block, warps: Mask) {
        let (world, ended) = (self.world, std::mem::take(&mut block.state.ended));
        let mut strands = each_lane(warps).flat_map(|warp| {
            let warp = &block.warps[warp];
            let is_called = |strand: &Strand| warp.meetings[strand.meeting as usize].calls > 0;
            warp.at_barrier
                .iter()
                .map(move |strand| (strand.pc, is_called(strand)))
        });
        let Some((pc, _)) = strands.clone().next() else {
            return;
        };
        if ended.is_empty() && strands.all(|(own, called)| own == pc && !called) {
            return;
        }
        // A compiler may copy one barrier, so it is the places in the source that must agree.
        let waiters = self.waiters(block, warps, |warp| &warp.at_barrier);
        let first = waiters[0];
        let is_aligned = |waiter: &Waiter| barrier_of(world.program, &waiter.strand).aligned;
        let path = |waiter: &Waiter| world.source_path(&waiter.frames(block));
        let first_path = path(&first);
        let mut strays = waiters.iter().filter(|other| path(other) != first_path);
        match strays.find(|other| is_aligned(other) || is_aligned(&first)) {
            Some(other) => {
                block.state.is_out_of_step = true;
                self.report_two_barriers(block, first, *other);
            }
            None => self.report_ended(block, first, &ended),
        }
    }

    fn surroundings(&mut self, block: &Block, waiter: Waiter) -> &mut Surroundings<'a> {
        let (program, frames) = (self.world.program, waiter.frames(block));
        // A recursion can reach one barrier through any number of chains of calls.
        if self.missed.len() == REMEMBERED && !self.missed.contains_key(&frames) {
            self.missed.clear();
        }
        (self.missed.entry(frames)).or_insert_with_key(|frames| {
            Surroundings::new(program, waiter.strand.pc, &frames[..frames.len() - 1])
        })
    }

    fn report_two_barriers(&mut self, block: &Block, first: Waiter, second: Waiter) {
        for (waiter, other) in [(first, second), (second, first)] {
            let (own, theirs) = (waiter.party(block), other.party(block));
            let surroundings = self.surroundings(block, waiter);
            if let Some(miss) = surroundings.of_waiting(own, theirs, &other.frames(block)) {
                return self.report_miss(block, waiter, other.culprit, miss, 1);
            }
        }
        let message = "the threads of a block wait at different barriers";
        let both = [first, second].map(|waiter| (waiter.culprit, waiter.frames(block)));
        let labels = self.two_places(&both, "waits");
        (self.faults).add(self.world, Cause::Barriers, None, first.culprit, 1, || {
            let complaint = Complaint::new(Kind::BarrierDivergence, message, "waits here ...");
            (labels.into_iter().fold(complaint, Complaint::label))
                .note("a GPU may hang, or take the two for one")
                .help(SAME_BARRIER)
        });
    }

    fn report_ended(&mut self, block: &Block, waiter: Waiter, ended: &[Ended]) {
        // The lowest thread and the count of threads, for each way of missing the barrier.
        let mut misses = BTreeMap::<Miss, (Culprit, u32)>::new();
        for ended in ended {
            let (directions, mut left) =
                (&block.warps[ended.warp as usize].directions, ended.lanes);
            while left != 0 {
                let mut party = Party {
                    directions,
                    lanes: left,
                };
                let absent = Culprit {
                    block: block.state.number,
                    thread: ended.warp * WARP as u32 + left.trailing_zeros(),
                    pc: ended.pc,
                };
                let surroundings = self.surroundings(block, waiter);
                let miss = surroundings.of_ended(waiter.party(block), &mut party);
                let (lowest, count) = misses.entry(miss).or_insert((absent, 0));
                (*lowest, *count) = (absent.min(*lowest), *count + party.lanes.count_ones());
                left &= !party.lanes;
            }
        }
        let mut misses = Vec::from_iter(misses);
        misses.sort_by_key(|(_, (absent, _))| *absent);
        for (miss, (absent, count)) in misses {
            self.report_miss(block, waiter, absent, miss, count);
        }
    }

    fn report_miss(
        &mut self,
        block: &Block,
        waiter: Waiter,
        absent: Culprit,
        miss: Miss,
        count: u32,
    ) {
        let world = self.world;
        let (branch, deed) = match miss {
            Miss::If(branch) => (branch, "skipped it"),
            Miss::Loop(branch) => (branch, "left the loop"),
            Miss::Return(branch) => (branch.unwrap_or(absent.pc), "turned away"),
        };
        let frames = waiter.frames(block);
        let function = |pc: u32| world.program.function_at(pc);
        let depth = frames
            .iter()
            .rposition(|pc| function(*pc) == function(branch));
        let pc = world.user_pc(branch, &frames[..depth.unwrap_or(0)]);
        let label = self.beside(Culprit { pc, ..absent }, |who| {
            format!("... for {who}, which {deed} here")
        });
        let (cause, message, help) = match miss {
            Miss::If(_) => (
                Cause::Skipped,
                "a barrier is inside an `if` that only some threads of a block take",
                "end the `if` before the barrier and start another after it, so that every thread \
                 comes to the barrier",
            ),
            Miss::Loop(_) => (
                Cause::Skipped,
                "a barrier is inside a loop that some threads of a block leave before others",
                "let every thread run the same number of rounds, and guard only the accesses",
            ),
            Miss::Return(_) => (
                Cause::Returned,
                "some threads of a block return before a barrier",
                "keep every thread until the last barrier, and guard only its accesses",
            ),
        };
        let is_aligned = barrier_of(world.program, &waiter.strand).aligned;
        self.faults
            .add(world, cause, None, waiter.culprit, count, || {
                let complaint = |deed| {
                    Complaint::new(Kind::BarrierDivergence, message, deed)
                        .label(label)
                        .help(help)
                };
                match (cause, is_aligned) {
                    (Cause::Returned, _) => complaint("would wait here ...")
                        .severity(Severity::Warning)
                        .note(
                            "a GPU goes on without them, but what they were to store stays undone",
                        )
                        .note(
                            "an `if` around all the rest of the kernel is the same as a `return`",
                        ),
                    (_, true) => complaint("waits here ...")
                        .note("a GPU may hang, or let the other threads go on too early"),
                    // `barrier.sync` is defined for threads that never come: it waits for them to end.
                    (_, false) => complaint("waits here ...")
                        .severity(Severity::Warning)
                        .note("the threads that miss the barrier do not wait for the others"),
                }
            });
    }
}
