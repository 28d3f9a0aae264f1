//! One warp's turn: the loop that runs ops.

use super::block::{BlockState, Ended};
use super::warp::{Strand, Warp};
use super::worker::Worker;
use crate::Space;
use crate::observe::{At, Observer};
use crate::program::{Action, Control, Op};
use crate::registers::{Lanes, Mask, WARP};
use crate::simd::fill;

/// The steps of a turn.
const QUANTUM: u64 = 8192;
/// The turns for which lanes wait at a join, when nothing shows that the others wait for them.
const PATIENCE: u64 = 1024;

pub(super) struct Turn<'t, 'a, 'm> {
    pub worker: &'t mut Worker<'a, 'm>,
    pub block: &'t mut BlockState,
    pub warp: &'t mut Warp,
    /// The lanes at hand. It has none once they have all faulted, or the launch has halted.
    pub strand: Strand,
    /// The count of steps at which the strand stops; 0 once it has been found polling.
    deadline: u64,
}

pub(super) enum Outcome {
    Preempted,
    Polling,
    /// All its threads wait for other threads.
    Blocked,
    Ended,
    Halted,
}

pub(super) fn take(worker: &mut Worker, block: &mut BlockState, warp: &mut Warp) -> Outcome {
    let deadline = (worker.budget.steps + QUANTUM).min(worker.budget.exhausted_at);
    let (mut polling, mut offsets) = (0, Lanes::default());
    loop {
        let Some(strand) = warp.ready.pop() else {
            if warp.live == 0 {
                return Outcome::Ended;
            } else if warp.stop_waiting(0) {
                continue;
            }
            return Outcome::Blocked;
        };
        warp.callers(strand.meeting, &mut worker.callers);
        worker.budget.steps += worker.callers.len() as u64;
        let mut turn = Turn {
            worker,
            block,
            warp,
            strand,
            deadline,
        };
        let interrupted = turn.run(&mut offsets);
        let (strand, polled) = (turn.strand, turn.deadline == 0);
        if !turn.warp.at_collective.is_empty() {
            turn.complete_collectives();
        }
        if worker.halt.is_some() {
            return Outcome::Halted;
        } else if interrupted {
            warp.ready.insert(0, strand);
        } else if !polled {
            continue;
        } else if let Some(successor) = warp.ready.pop() {
            warp.ready.insert(0, successor);
        }
        if !polled {
            warp.turns += 1;
            warp.stop_waiting(PATIENCE);
            return Outcome::Preempted;
        }
        // When every strand polls, one that waits at a join may hold what they want.
        polling += 1;
        if polling >= warp.ready.len() {
            if !warp.stop_waiting(0) {
                return Outcome::Polling;
            }
            polling = 0;
        }
    }
}

impl Turn<'_, '_, '_> {
    /// Says whether the strand was interrupted, rather than ended, split or made to wait.
    fn run(&mut self, offsets: &mut Lanes<u64>) -> bool {
        let ops = &self.worker.world.program.ops[..];
        let always = self.worker.world.program.always;
        let meets_at = self.warp.meetings[self.strand.meeting as usize].join;
        let mut start = self.strand.pc;
        'line: loop {
            self.strand.pc = start;
            if start == meets_at {
                self.warp.arrive(self.strand.meeting, self.strand.lanes);
                return false;
            } else if self.worker.budget.steps >= self.deadline {
                return true;
            }
            let first = &ops[start as usize];
            self.worker.budget.steps += u64::from(first.steps);
            self.worker.instructions += u64::from(first.instructions);
            self.tell(self.strand.lanes, |watch, at| watch.running(at, first.end));

            let mut lanes = self.strand.lanes;
            for (op, pc) in ops[start as usize..first.end as usize].iter().zip(start..) {
                let predicates = &self.warp.registers.predicates;
                let mask = match op.guard == always {
                    true => lanes,
                    false => lanes & (predicates[op.guard as usize] ^ op.negate),
                };
                if self.warp.undefined.any() {
                    self.strand.pc = pc;
                    self.track(op, mask);
                }
                match &op.action {
                    Action::Compute(run) => {
                        run(&mut self.warp.registers, &op.slots, mask);
                        continue;
                    }
                    &Action::Control(Control::Branch { target, join }) => {
                        self.strand.pc = pc;
                        if op.guard != always {
                            self.warp.directions.record(op.slots[5], lanes, mask);
                            if op.instructions != 0 {
                                self.tell(lanes, |watch, at| watch.branched(at, mask));
                            }
                        }
                        start = match mask {
                            0 => pc + 1,
                            _ if mask == lanes => target,
                            _ => return self.diverge(mask, target, join),
                        };
                        continue 'line;
                    }
                    Action::Nothing => continue,
                    _ if mask == 0 => continue,
                    Action::Load(shape) => {
                        self.strand.pc = pc;
                        self.load(op, shape, mask, offsets);
                    }
                    Action::Store(shape) => {
                        self.strand.pc = pc;
                        self.store(op, shape, mask, offsets);
                    }
                    _ => {
                        self.strand.pc = pc;
                        self.other(op, mask);
                    }
                }
                lanes = self.strand.lanes;
                if lanes == 0 {
                    return false;
                }
            }
            start = first.end;
        }
    }

    /// An op that hands the lanes on, to a meeting or a list, leaves the strand with none.
    #[inline(never)]
    fn other(&mut self, op: &Op, mask: Mask) {
        let slot = op.slots[0] as usize;
        match op.action {
            Action::Atomic(update, ty, shape) => self.atomic(op, &shape, update, ty, mask),
            Action::CopyAsync(bytes) => {
                self.track_copy(op, bytes, mask);
                self.start_copy(op, bytes, mask);
            }
            Action::CommitCopies => self.commit_copies(mask),
            Action::WaitForCopies(groups) => self.wait_for_copies(mask, groups),
            Action::Fence(ordering, scope) => {
                self.tell(mask, |watch, at| watch.fenced(at, ordering, scope))
            }
            Action::ActiveMask => fill(&mut self.warp.registers.narrow[slot].0, mask, mask),
            Action::Clock => {
                let time = self
                    .worker
                    .budget
                    .steps
                    .wrapping_add(self.worker.clock_offset);
                fill(&mut self.warp.registers.wide[slot].0, time, mask);
            }
            Action::Sleep => {
                let asked = self.warp.registers.narrow[slot].0[mask.trailing_zeros() as usize];
                let slept = asked.min(1_000_000).into();
                self.worker.clock_offset = self.worker.clock_offset.wrapping_add(slept);
            }
            Action::Enter(list) => {
                self.clear_registers(list, mask);
                self.track_entry(list, mask);
            }
            Action::Reserve => self.reserve(op, mask),
            Action::SaveStack => self.save_stack(op, mask),
            Action::RestoreStack => self.restore_stack(op, mask),
            Action::Library(function) => self.call_library(op, function, mask),
            Action::Trap(trap) => self.trap(op, trap, mask),
            Action::Control(Control::Switch { table, join }) => self.switch(op, table, join),
            Action::Control(Control::Call { saved, .. }) => self.call(op, saved),
            Action::Control(Control::Return) => self.leave(),
            Action::Control(Control::Exit) => self.exit(),
            Action::Control(Control::Collective(kind)) => self.collective(op, kind),
            Action::Control(Control::Barrier(_)) => {
                let strand = self.hand_on();
                self.warp.at_barrier.push(strand);
            }
            Action::Nothing
            | Action::Compute(_)
            | Action::Load(_)
            | Action::Store(_)
            | Action::Control(Control::Branch { .. }) => unreachable!("`run` takes these"),
        }
    }

    pub fn hand_on(&mut self) -> Strand {
        let lanes = std::mem::take(&mut self.strand.lanes);
        Strand {
            lanes,
            ..self.strand
        }
    }

    #[inline(never)]
    fn diverge(&mut self, taken: Mask, target: u32, join: u32) -> bool {
        let strand = self.hand_on();
        let meeting = self.warp.part(&strand, join);
        let mut parts = [(target, taken), (strand.pc + 1, strand.lanes & !taken)];
        // Lanes with nothing to do but wait go first, which frees the others to run on.
        if parts[0].0 == join {
            parts.reverse();
        }
        for (pc, lanes) in parts {
            self.warp.ready.push(Strand { pc, lanes, meeting });
        }
        false
    }

    fn exit(&mut self) {
        let lanes = self.strand.lanes;
        self.finish_copies(lanes, None);
        let (warp, pc) = (self.warp.number, self.strand.pc);
        self.block.ended.push(Ended { warp, lanes, pc });
        self.retire(lanes, false);
    }

    pub fn retire(&mut self, lanes: Mask, faulted: bool) {
        self.tell(lanes, |watch, at| watch.exited(at, faulted));
        self.block.has_fault |= faulted;
        self.track_end(faulted);
        self.strand.lanes &= !lanes;
        self.warp.retire(self.strand.meeting, lanes);
    }

    /// Says whether what depends on the order of the blocks may be done. If not, nothing more runs.
    pub fn needs_order(&mut self) -> bool {
        let allowed = self.worker.needs_order();
        if !allowed {
            self.strand.lanes = 0;
        }
        allowed
    }

    /// Notes a strong read that changed nothing.
    pub fn polled(&mut self, offset: u64, space: Space) {
        // The same address at another instruction is not yet a loop.
        let key = offset ^ u64::from(self.strand.pc) << 40;
        if let Some(global) = self.warp.polls.count(key, space == Space::Global) {
            self.block.polled_global |= global;
            self.deadline = 0;
        }
    }

    pub fn thread_number(&self, lane: usize) -> u32 {
        self.warp.number * WARP as u32 + lane as u32
    }

    /// Tells the observer, if there is one, of some lanes at the op at hand.
    #[inline(always)]
    pub fn tell(&mut self, lanes: Mask, event: impl FnOnce(&mut dyn Observer, At)) {
        if let Some(watch) = &mut self.worker.watch {
            let at = At {
                slot: self.block.slot,
                warp: self.warp.number,
                lanes,
                pc: self.strand.pc,
                callers: &self.worker.callers,
            };
            event(*watch, at);
        }
    }
}
