//! Findings about threads that do not meet, or do not end.

use super::barrier::barrier_of;
use super::block::Block;
use super::faults::{Cause, Complaint, Culprit};
use super::warp::{Strand, Warp};
use super::worker::Worker;
use crate::observe::wording::{amount, counted, thread};
use crate::registers::{Mask, WARP, each_lane};
use crate::{Kind, Label, Location, Severity};

const SAME_BARRIER: &str = "move the barrier out of the branch or loop, so that every thread of \
    the block comes to the same one";

/// A strand, as a finding sees it.
#[derive(Clone, Copy)]
struct Waiter<'a> {
    culprit: Culprit,
    location: &'a Location,
    strand: Strand,
}

impl<'a> Worker<'a, '_> {
    /// Some of the strands of some warps, lowest thread first.
    fn waiters(&self, block: &Block, warps: Mask, list: fn(&Warp) -> &[Strand]) -> Vec<Waiter<'a>> {
        let (mut all, mut callers) = (Vec::new(), Vec::new());
        for warp in each_lane(warps).map(|warp| &block.warps[warp]) {
            for &strand in list(warp) {
                warp.callers(strand.meeting, &mut callers);
                let culprit = Culprit {
                    block: block.state.number,
                    thread: warp.number * WARP as u32 + strand.lanes.trailing_zeros(),
                    pc: self.world.user_pc(strand.pc, &callers),
                };
                let location = &self.world.program.sites[culprit.pc as usize].location;
                all.push(Waiter {
                    culprit,
                    location,
                    strand,
                });
            }
        }
        all.sort_by_key(|waiter| waiter.culprit.thread);
        all
    }

    /// A second label, for a thread of the same block.
    fn beside(&self, culprit: Culprit, text: impl FnOnce(String) -> String) -> Label {
        let who = self.world.thread(culprit.block, culprit.thread);
        Label {
            location: self.world.program.sites[culprit.pc as usize]
                .location
                .clone(),
            thread: Some(who),
            text: text(thread(who)),
        }
    }

    /// Looks at a barrier for the whole block as it opens.
    pub fn check_convergence(&mut self, block: &mut Block, warps: Mask) {
        let (world, returned) = (self.world, block.state.returned.take());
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
        let is_users = world.program.sites[pc as usize].in_user_code;
        if returned.is_none() && strands.all(|(own, called)| own == pc && (is_users || !called)) {
            return;
        }
        // A compiler may copy one barrier, so it is the places in the source that must agree.
        let waiters = self.waiters(block, warps, |warp| &warp.at_barrier);
        let first = waiters[0];
        let is_aligned = |waiter: &Waiter| barrier_of(world.program, &waiter.strand).aligned;
        let mut strays = waiters
            .iter()
            .filter(|other| other.location != first.location);
        if let Some(other) = strays.find(|other| is_aligned(other) || is_aligned(&first)) {
            let message = "the threads of a block wait at different barriers";
            let label = self.beside(other.culprit, |who| format!("... while {who} waits here"));
            self.faults
                .add(world, Cause::Barriers, None, first.culprit, 1, || {
                    Complaint::new(Kind::BarrierDivergence, message, "waits here ...")
                        .label(label)
                        .note("a GPU may hang, or take the two for one")
                        .help(SAME_BARRIER)
                });
        } else if let Some(returned) = returned {
            let (thread, pc) = returned.first;
            let leaver = Culprit {
                thread,
                pc,
                ..first.culprit
            };
            let label = self.beside(leaver, |who| {
                format!("... for {who}, which turned away here")
            });
            let message = "some threads of a block return before a barrier";
            self.faults.add(
                world,
                Cause::Returned,
                None,
                first.culprit,
                returned.count,
                || {
                    Complaint::new(Kind::BarrierDivergence, message, "would wait here ...")
                        .severity(Severity::Warning)
                        .label(label)
                        .note(
                            "a GPU goes on without them, but what they were to store stays undone",
                        )
                        .help(
                            "keep every thread until the last barrier, and guard only its accesses",
                        )
                },
            );
        }
    }

    pub fn report_deadlock(&mut self, block: &Block) {
        if block.state.has_fault {
            return;
        }
        let mut waiters = self.waiters(block, block.live, |warp| &warp.at_collective);
        let within_warp = !waiters.is_empty();
        waiters.extend(self.waiters(block, block.live, |warp| &warp.at_barrier));
        let first = waiters[0];
        let (deed, help) = match within_warp {
            true => (
                "waits here for lanes of its mask that never come",
                "let every lane that the mask names come here, or name only those that do",
            ),
            false => ("waits here for threads that never come", SAME_BARRIER),
        };
        let message = "the threads of a block wait for one another for ever";
        let mut complaint = Complaint::new(Kind::BarrierDivergence, message, deed).help(help);
        if let Some(other) = waiters
            .iter()
            .find(|other| other.location != first.location)
        {
            let label = self.beside(other.culprit, |who| format!("{who} waits here instead"));
            complaint = complaint.label(label);
        }
        for (number, gate) in block.gates.iter().enumerate() {
            if gate.waiting != 0 && gate.threads != 0 {
                let (wanted, came) = (gate.threads, gate.arrivals * WARP as u32);
                let note = format!("barrier {number} waits for {wanted} threads, and has {came}");
                complaint = complaint.note(note);
            }
        }
        (self.faults).add(self.world, Cause::Deadlock, None, first.culprit, 1, || {
            complaint
        });
    }

    pub fn report_step_limit(&mut self, block: &Block) {
        let running = self.waiters(block, block.runnable, |warp| &warp.ready);
        let Some(first) = running.first() else {
            return;
        };
        let threads = running
            .iter()
            .map(|one| one.strand.lanes.count_ones())
            .sum();
        let (world, limit) = (self.world, self.budget.limit);
        let unfinished = counted(world.blocks.saturating_sub(self.ended), "block");
        self.faults.add(
            world,
            Cause::StepLimit,
            None,
            first.culprit,
            threads,
            || {
                let message = format!("a block is still running after {} steps", amount(limit));
                Complaint::new(Kind::StepLimit, message, "is here")
                .note(format!("the launch was stopped with {unfinished} unfinished"))
                .help(
                    "check that this loop can end, and that what it waits for gets written; if it \
                     is only long, raise the step limit",
                )
            },
        );
    }
}
