//! Instructions for which the lanes of a mask come together: shuffles, votes, and their kin.
//!
//! The lanes may come from different branches, and even to different instructions of one kind.

use super::POISON;
use super::atomic::combine;
use super::turn::Turn;
use super::warp::Strand;
use crate::program::{Action, Class, Collective, Control, Op};
use crate::registers::{Mask, WARP, each_lane, mask_of};
use crate::simd::{blend, fill};

/// The operands of the lanes that have come together.
#[derive(Default)]
pub(super) struct Operands {
    pub lanes: Mask,
    pub members: [Mask; WARP],
    values: [u32; WARP],
    /// A shuffle's lane operand, or the upper half of a 64-bit value.
    seconds: [u32; WARP],
    clamps: [u32; WARP],
    pub votes: Mask,
}

impl Turn<'_, '_, '_> {
    pub fn collective(&mut self, op: &Op, kind: Collective) {
        let members = self.warp.registers.narrow[op.slots[2] as usize].0;
        self.check_masks(&members);
        let lanes = self.strand.lanes;
        if lanes == 0 {
            return;
        }
        let named = (0..WARP).fold(0, |all, lane| all | (members[lane] * (lanes >> lane & 1)));
        if named & self.warp.live & !lanes == 0 {
            self.perform(kind, &[self.strand]);
        } else {
            let strand = self.hand_on();
            self.warp.at_collective.push(strand);
        }
    }

    fn op_of(&self, strand: &Strand) -> &Op {
        &self.worker.world.program.ops[strand.pc as usize]
    }

    /// The waiting lanes with the same instruction and mask as one, if they are all that it names.
    fn complete_group(&self) -> Option<(Collective, Mask)> {
        let view = |strand: &Strand| {
            let op = self.op_of(strand);
            let Action::Control(Control::Collective(kind)) = op.action else {
                unreachable!("only a collective waits here");
            };
            (
                kind,
                &self.warp.registers.narrow[op.slots[2] as usize].0,
                strand.lanes,
            )
        };
        for (kind, members, mut rest) in self.warp.at_collective.iter().map(view) {
            while let Some(first) = each_lane(rest).next() {
                let named = members[first];
                let alike = self
                    .warp
                    .at_collective
                    .iter()
                    .map(view)
                    .filter(|other| other.0 == kind);
                let group = alike.fold(0, |group, (_, members, lanes)| {
                    group | lanes & mask_of(|lane| members[lane] == named)
                });
                if named & self.warp.live & !group == 0 {
                    return Some((kind, group));
                }
                rest &= !group;
            }
        }
        None
    }

    pub fn complete_collectives(&mut self) {
        self.worker.budget.steps += 4 * self.warp.at_collective.len().pow(2) as u64;
        while let Some((kind, group)) = self.complete_group() {
            let (mut parts, mut count) = ([self.strand; WARP], 0);
            self.warp.at_collective.retain_mut(|strand| {
                let lanes = strand.lanes & group;
                if lanes != 0 {
                    parts[count] = Strand { lanes, ..*strand };
                    count += 1;
                }
                strand.lanes &= !group;
                strand.lanes != 0
            });
            self.check_one_call(&parts[..count]);
            self.strand = parts[0];
            self.warp
                .callers(self.strand.meeting, &mut self.worker.callers);
            self.perform(kind, &parts[..count]);
            for part in &parts[..count] {
                self.warp.make_ready(Strand {
                    pc: part.pc + 1,
                    ..*part
                });
            }
        }
    }

    fn perform(&mut self, kind: Collective, parts: &[Strand]) {
        let mut operands = Operands {
            values: [u32::from_ne_bytes([POISON; 4]); WARP],
            ..Operands::default()
        };
        parts
            .iter()
            .for_each(|part| self.collect(kind, part, &mut operands));
        if kind == Collective::Synchronize {
            let mut rest = operands.lanes;
            while let Some(first) = each_lane(rest).next() {
                let lanes = operands.group(first) & rest;
                let ended = operands.members[first] & !self.warp.live;
                self.tell(lanes | ended, |watch, at| watch.warp_synchronized(at));
                rest &= !lanes;
            }
            return;
        }
        let sources = kind.is_shuffle().then(|| operands.sources(kind));
        let (results, flags) = match sources {
            Some((lanes, inside)) => (lanes.map(|lane| operands.values[usize::from(lane)]), inside),
            None => operands.agree(kind),
        };
        self.track_collective(
            kind,
            parts,
            &operands,
            sources.as_ref().map(|(lanes, _)| lanes),
        );
        for part in parts {
            let slots = self.op_of(part).slots;
            let file = &mut self.warp.registers;
            blend(&mut file.narrow[slots[0] as usize].0, &results, part.lanes);
            file.set_predicate(slots[1], flags, part.lanes);
        }
    }

    fn collect(&self, kind: Collective, part: &Strand, into: &mut Operands) {
        use Collective::*;
        let (file, lanes) = (&self.warp.registers, part.lanes);
        let [_, _, members, value, second, clamp] =
            self.op_of(part).slots.map(|slot| slot as usize);
        into.lanes |= lanes;
        blend(&mut into.members, &file.narrow[members].0, lanes);
        match kind {
            Synchronize | Elect => {}
            All | Any | Uniform | Ballot => into.votes |= file.predicates[value] & lanes,
            MatchAny(Class::Wide) | MatchAll(Class::Wide) => {
                let wide = &file.wide[value].0;
                blend(&mut into.values, &wide.map(|bits| bits as u32), lanes);
                blend(
                    &mut into.seconds,
                    &wide.map(|bits| (bits >> 32) as u32),
                    lanes,
                );
            }
            _ => blend(&mut into.values, &file.narrow[value].0, lanes),
        }
        if kind.is_shuffle() {
            blend(&mut into.seconds, &file.narrow[second].0, lanes);
            blend(&mut into.clamps, &file.narrow[clamp].0, lanes);
        }
    }
}

impl Operands {
    /// The lanes that one works with.
    pub fn group(&self, lane: usize) -> Mask {
        self.members[lane] & self.lanes
    }

    /// The lane that each one asks in a shuffle, and those that stay inside their segments.
    fn sources(&self, kind: Collective) -> ([u8; WARP], Mask) {
        let mut sources = [0; WARP];
        let flags = mask_of(|lane| {
            let (own, operand) = (lane as i32, self.seconds[lane] as i32 & 31);
            let (clamp, segment) = (
                self.clamps[lane] as i32 & 31,
                self.clamps[lane] as i32 >> 8 & 31,
            );
            let bound = own & segment | clamp & !segment;
            let source = match kind {
                Collective::ShuffleUp => own - operand,
                Collective::ShuffleDown => own + operand,
                Collective::ShuffleButterfly => own ^ operand,
                _ => own & segment | operand & !segment,
            };
            let inside = match kind {
                Collective::ShuffleUp => source >= bound,
                _ => source <= bound,
            };
            sources[lane] = if inside { source & 31 } else { own } as u8;
            inside
        });
        (sources, flags)
    }

    fn agree(&self, kind: Collective) -> ([u32; WARP], Mask) {
        let (mut results, mut flags) = ([0; WARP], 0);
        let mut rest = self.lanes;
        while let Some(lane) = each_lane(rest).next() {
            let group = self.group(lane);
            let mut alike = rest & (group & mask_of(|i| self.members[i] == self.members[lane]));
            let value = |lane: usize| (self.values[lane], self.seconds[lane]);
            let equal = || group & mask_of(|other| value(other) == value(lane));
            let votes = self.votes & group;
            let (result, flag) = match kind {
                Collective::All => (0, votes == group),
                Collective::Any => (0, votes != 0),
                Collective::Uniform => (0, votes == 0 || votes == group),
                Collective::MatchAny(_) => {
                    alike &= equal();
                    (equal(), false)
                }
                Collective::MatchAll(_) if equal() == group => (group, true),
                Collective::MatchAll(_) => (0, false),
                Collective::Reduce(update, ty) => {
                    let values = each_lane(group).map(|lane| u64::from(self.values[lane]));
                    let result = values.reduce(|a, b| combine(update, ty, a, b, false));
                    (result.unwrap_or(0) as u32, false)
                }
                Collective::Elect => {
                    flags |= group & group.wrapping_neg();
                    (group.trailing_zeros(), false)
                }
                _ => (votes, false),
            };
            fill(&mut results, result, alike);
            flags |= if flag { alike } else { 0 };
            rest &= !alike;
        }
        (results, flags)
    }
}
