//! Findings about threads that wait for ever, or do not end.

use super::block::Block;
use super::divergence::SAME_BARRIER;
use super::faults::{Cause, Complaint, Culprit};
use super::warp::{Strand, Warp};
use super::worker::Worker;
use crate::observe::wording::{amount, counted, thread};
use crate::registers::{Mask, WARP, each_lane};
use crate::{Kind, Label, Location};

/// A strand, as a finding sees it.
#[derive(Clone, Copy)]
pub(super) struct Waiter<'a> {
    pub culprit: Culprit,
    pub location: &'a Location,
    pub strand: Strand,
}

impl<'a> Worker<'a, '_> {
    /// Some of the strands of some warps, lowest thread first.
    pub fn waiters(
        &self,
        block: &Block,
        warps: Mask,
        list: fn(&Warp) -> &[Strand],
    ) -> Vec<Waiter<'a>> {
        let (mut all, mut callers) = (Vec::new(), Vec::new());
        for warp in each_lane(warps).map(|warp| &block.warps[warp]) {
            for &strand in list(warp) {
                warp.callers(strand.meeting, &mut callers);
                let culprit = self.first_of(strand, warp, block.state.number, &callers);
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

    /// A strand's lowest thread, at its place in the user's code.
    pub fn first_of(&self, strand: Strand, warp: &Warp, block: u64, callers: &[u32]) -> Culprit {
        Culprit {
            block,
            thread: warp.number * WARP as u32 + strand.lanes.trailing_zeros(),
            pc: self.world.user_pc(strand.pc, callers),
        }
    }

    /// A second label, for a thread of the same block.
    pub fn beside(&self, culprit: Culprit, text: impl FnOnce(String) -> String) -> Label {
        let who = self.world.thread(culprit.block, culprit.thread);
        Label {
            location: self.world.program.sites[culprit.pc as usize]
                .location
                .clone(),
            thread: Some(who),
            text: text(thread(who)),
        }
    }

    /// The labels that follow the first thread's own, for two threads that should be at one place.
    /// Each comes with its calls, outermost first, and then its instruction.
    pub fn two_places(&self, both: &[(Culprit, Vec<u32>); 2], deed: &str) -> Vec<Label> {
        let [first, second] = both
            .each_ref()
            .map(|(_, frames)| self.world.source_path(frames));
        if first.last() != second.last() {
            return vec![self.beside(both[1].0, |who| format!("... while {who} {deed} here"))];
        }
        let same = first
            .iter()
            .zip(&second)
            .take_while(|(a, b)| a == b)
            .count();
        let call = |culprit: Culprit, path: &[&Location], text: fn(String) -> String| Label {
            location: path[same.min(path.len() - 1)].clone(),
            ..self.beside(culprit, text)
        };
        vec![
            call(both[0].0, &first, |_| {
                "... through this call ...".to_owned()
            }),
            call(both[1].0, &second, |who| {
                format!("... and {who} through this one")
            }),
        ]
    }

    pub fn report_deadlock(&mut self, block: &Block) {
        if block.state.has_fault {
            return;
        }
        let mut waiters = self.waiters(block, block.live, |warp| &warp.at_collective);
        let within_warp = !waiters.is_empty();
        waiters.extend(self.waiters(block, block.live, |warp| &warp.at_barrier));
        let first = waiters[0];
        let (kind, deed, help) = match within_warp {
            true => (
                Kind::WarpMask,
                "waits here for lanes of its mask that never come",
                "let every lane that the mask names come here, or name only those that do",
            ),
            false => (
                Kind::BarrierDivergence,
                "waits here for threads that never come",
                SAME_BARRIER,
            ),
        };
        let message = "the threads of a block wait for one another for ever";
        let mut complaint = Complaint::new(kind, message, deed).help(help);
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
                     is only long, raise `--step-limit`, or `Options::sim.step_limit` in a program",
                )
            },
        );
    }
}
