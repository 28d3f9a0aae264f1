//! Findings about the mask of a shuffle, a vote or a warp barrier. PTX leaves all of these undefined.

use super::faults::{Cause, Complaint};
use super::turn::Turn;
use super::warp::Strand;
use crate::Kind;
use crate::registers::{Mask, WARP, each_lane, mask_of};

const UNDEFINED: &str = "a GPU may hang, or give these lanes any result";

impl Turn<'_, '_, '_> {
    /// Ends the lanes at hand whose masks cannot be right.
    pub fn check_masks(&mut self, members: &[Mask; WARP]) {
        let mut rest = self.strand.lanes;
        while let Some(first) = each_lane(rest).next() {
            let (mask, lanes) = (members[first], self.strand.lanes);
            let alike = lanes & mask_of(|lane| members[lane] == mask);
            if alike & !mask != 0 {
                each_lane(alike & !mask).for_each(|lane| self.leave_out(lane, mask));
            } else if let Some(other) = each_lane(mask & lanes & !alike).next() {
                let theirs = members[other];
                // The other lane is to blame if it does not even name itself.
                match theirs >> other & 1 {
                    0 => self.leave_out(other, theirs),
                    _ => each_lane(alike)
                        .for_each(|lane| self.disagree((lane, mask), (other, theirs))),
                }
            } else {
                rest &= !alike;
            }
            rest &= self.strand.lanes;
        }
    }

    /// A GPU lets the lanes of two calls meet, and so would mix the values of two warp operations.
    pub fn check_one_call(&mut self, parts: &[Strand]) {
        let world = self.worker.world;
        let is_marked = |part: &Strand| world.program.sites[part.pc as usize].is_one_call;
        if parts.len() < 2 || !parts.iter().any(is_marked) {
            return;
        }
        let mut all = Vec::from_iter(parts.iter().map(|part| {
            let mut frames = Vec::new();
            self.warp.callers(part.meeting, &mut frames);
            let culprit = (self.worker).first_of(*part, self.warp, self.block.number, &frames);
            frames.push(part.pc);
            (culprit, frames)
        }));
        all.sort();
        let first = all.remove(0);
        let path = world.source_path(&first.1);
        let Some(second) = (all.into_iter()).find(|(_, frames)| world.source_path(frames) != path)
        else {
            return;
        };
        let culprit = first.0;
        let labels = self.worker.two_places(&[first, second], "is");
        (self.worker.faults).add(world, Cause::Mask, None, culprit, 1, || {
            let message = "the lanes of a warp are in different warp operations";
            let complaint = Complaint::new(Kind::WarpMask, message, "is here ...");
            (labels.into_iter().fold(complaint, Complaint::label))
                .note("a GPU takes the two for one, and mixes their values")
                .help("choose only the value inside the `if`, and make one call after it")
        });
    }

    fn leave_out(&mut self, lane: usize, mask: Mask) {
        self.fail(lane, Cause::Mask, None, |turn| {
            let (message, deed) = match mask {
                0 => (
                    "a warp operation has an empty mask",
                    format!("is lane {lane}, and names no lane, not even itself"),
                ),
                _ => (
                    "a lane takes part in a warp operation whose mask leaves it out",
                    format!("is lane {lane}, which is not in its mask {mask:#x}"),
                ),
            };
            let callers = turn.strand.lanes;
            Complaint::new(Kind::WarpMask, message, deed)
                .note(UNDEFINED)
                .help(format!(
                    "name in the mask every lane that makes this call, here {callers:#x}, or let \
                     only the lanes of the mask make it"
                ))
        });
    }

    fn disagree(&mut self, (lane, mask): (usize, Mask), (other, theirs): (usize, Mask)) {
        self.fail(lane, Cause::Mask, None, |_| {
            let deed = format!(
                "is lane {lane}, and its mask {mask:#x} names lane {other}, whose mask is {theirs:#x}"
            );
            Complaint::new(Kind::WarpMask, "the lanes of a warp disagree on a mask", deed)
                .note(UNDEFINED)
                .help("give the same mask in all the lanes that it names")
        });
    }
}
