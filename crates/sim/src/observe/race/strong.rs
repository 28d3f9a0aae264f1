//! The rules for strong accesses: atomic ones, and volatile ones that raise or read a flag.
//!
//! A strong write is over for whoever comes after a strong read that saw it, with or without a
//! fence. An atomic update is such a read, so a cell needs only the last of a row of updates.

use std::ops::Range;

use super::cell::Visit;
use super::conflict::Harm;
use super::crowd::{Class, UNSEEN};
use super::flags::Place;
use super::gaps::Shortage;
use super::order::Signal;
use super::record::{EMPTY, FORGOTTEN, Record, use_of};
use super::shadow::Page;
use crate::Operation;
use crate::observe::{At, Purpose};

impl Visit<'_> {
    /// Lanes go one by one, since each sees what the one before it stored.
    #[inline]
    pub fn strong(&mut self, page: &mut Page, cells: Range<usize>, lane: usize) {
        let operation = self.using.operation;
        let stores = match operation {
            Operation::Read => false,
            Operation::Write => true,
            Operation::Atomic => self.access.stored & 1 << lane != 0,
        };
        let may_release =
            stores && (self.using.ordering.releases() || self.block.order.has_fenced(self.warp()));
        if may_release || !self.flags.is_empty() {
            self.synchronize(page.atomic(cells.start), lane, stores);
        }
        if operation != Operation::Write && self.using.purpose.is_waiting() {
            self.note_signal(page.atomic(cells.start), lane);
        }
        for cell in cells {
            if stores {
                self.strong_write(page, cell, lane);
            } else {
                self.strong_read(page, cell, lane);
            }
        }
    }

    /// `last` is the strong write that the place holds, if a plain one has not replaced it.
    fn synchronize(&mut self, last: Record, lane: usize, stores: bool) {
        let at = At {
            lanes: 1 << lane,
            ..self.at
        };
        let slot = if self.is_shared { at.slot as u64 } else { 0 };
        let place = Place {
            region: self.access.region,
            offset: slot << 32 | self.access.offsets[lane],
            size: self.access.size,
        };
        if self.using.operation == Operation::Write || last == EMPTY {
            self.flags.restart(place);
        } else {
            self.block
                .order
                .read_flag(at, self.using, place, self.flags);
            if self.using.purpose.is_waiting() && self.flags.is_evicted(place) {
                self.fall_short(lane, Shortage::Releases);
            }
        }
        if stores {
            (self.block.order).write_flag(at, self.using, place, self.is_shared, self.flags);
        }
    }

    fn note_signal(&mut self, write: Record, lane: usize) {
        if write == EMPTY {
            return;
        }
        // A thread's own update carries on what the others before it signalled.
        let is_own = self.stamp.distance(write, self.stamp.record(lane)) == 0;
        let carries_on = self.uses[use_of(write)].operation == Operation::Atomic;
        if !is_own || carries_on && self.block.order.signal(self.thread(lane)).is_none() {
            let signal = Signal {
                write,
                read: self.using,
                acquired: self
                    .using
                    .atomic_within
                    .filter(|_| self.using.ordering.acquires()),
            };
            self.block.order.set_signal(self.thread(lane), signal);
        }
    }

    fn strong_read(&mut self, page: &mut Page, cell: usize, lane: usize) {
        self.check_read(page.write(cell), lane);
        let last = page.atomic(cell);
        if last != EMPTY {
            self.check_strong_writes(page, cell, lane);
        }
        if last == EMPTY || self.precedes(last, lane) {
            self.add_readers(page, cell, 1 << lane);
        } else {
            let record = self.stamp.record(0);
            self.add_to_crowd(page, cell, Class::StrongRead, record, 1 << lane, UNSEEN);
        }
    }

    #[inline]
    fn strong_write(&mut self, page: &mut Page, cell: usize, lane: usize) {
        let (write, last) = (page.writes[cell], page.atomics[cell]);
        if write == EMPTY {
            page.writes[cell] = FORGOTTEN;
        } else if self.races(write, lane) {
            self.report(write, lane, Harm::Race);
        }
        self.check_readers(page, cell, lane, Harm::Race);
        if last != EMPTY {
            self.check_strong_writes(page, cell, lane);
        }
        let version = page
            .crowd_mut(cell)
            .map_or(UNSEEN, |crowd| crowd.supersede());
        let stays = self.using.operation == Operation::Write
            && last != EMPTY
            && !self.precedes(last, lane)
            && !self.is_observed(page, cell, last, version, lane);
        if stays {
            let lanes = 1 << Self::lane_of(last);
            self.add_to_crowd(page, cell, Class::StrongWrite, last, lanes, version);
        }
        page.atomics[cell] = self.stamp.record(lane);
    }

    /// Checks any access against the strong writes of a cell that has some.
    #[inline]
    pub fn check_strong_writes(&mut self, page: &mut Page, cell: usize, lane: usize) {
        // Several threads may raise one volatile flag.
        let raises_again = self.using.operation == Operation::Write
            && self.using.atomic_within.is_some()
            && !matches!(self.using.purpose, Purpose::WriteBack | Purpose::Claim)
            && self.access.unchanged & 1 << lane != 0;
        let harm = if raises_again { Harm::None } else { Harm::Race };
        let last = page.atomics[cell];
        if self.races(last, lane) {
            let version = page.crowd(cell).map_or(UNSEEN, |crowd| crowd.version);
            if !self.is_observed(page, cell, last, version, lane) {
                return self.report_strong_write(page, cell, last, lane, harm);
            }
        }
        if page.overflow.is_some() && !raises_again {
            self.check_crowd(page, cell, lane, Class::StrongWrite, harm);
        }
    }

    /// Whether a read that saw a strong write happens before the lane's access.
    pub fn is_observed(
        &self,
        page: &Page,
        cell: usize,
        write: Record,
        version: u32,
        lane: usize,
    ) -> bool {
        // Two threads can both see a lock free, whatever this one saw.
        let Some(crowd) = page
            .crowd(cell)
            .filter(|_| self.using.purpose != Purpose::Claim)
        else {
            return false;
        };
        // Between a volatile load and store another thread's store is lost, unless the load was
        // the wait for this thread's turn. Then a fence follows it.
        let needs_fence = self.using.atomic_within.is_some()
            && !self.using.is_atomic()
            && (self.uses[use_of(write)].is_volatile() || self.using.purpose == Purpose::WriteBack);
        crowd.observers(version).any(|read| {
            let waits = self.uses[use_of(read.record)].purpose != Purpose::WriteBack;
            let read = self.layout.lanes(read.record, read.lanes);
            match needs_fence {
                true => waits && self.block.order.has_fenced_after(self.warp(), read),
                false => self.block.order.known_to(self.thread(lane), read) != 0,
            }
        })
    }

    /// A read that the cell had no room for may have seen the write, so then no race is certain.
    pub fn report_strong_write(
        &mut self,
        page: &Page,
        cell: usize,
        write: Record,
        lane: usize,
        harm: Harm,
    ) {
        match page.lost(cell) & Class::StrongRead.bit() {
            0 => self.report(write, lane, harm),
            _ => self.fall_short(lane, Shortage::Accesses),
        }
    }
}
