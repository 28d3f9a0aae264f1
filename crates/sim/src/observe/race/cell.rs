//! The rules by which an access is checked against a cell, and then remembered in it.

use super::conflict::{Conflict, Conflicts, Reach, Side};
use super::order::Order;
use super::record::{EMPTY, FORGOTTEN, Layout, Record, SAME_VALUE, Stamp, Use, thread_of, use_of};
use super::shadow::{PAGE, Page};
use crate::Operation;
use crate::observe::pattern::{Group, Pattern};
use crate::observe::{Access, Scope};
use crate::registers::{Mask, WARP, each_lane};

/// One warp's access, on its way through the cells that it touches.
pub(super) struct Visit<'a> {
    pub access: &'a Access<'a>,
    pub pattern: &'a Pattern,
    pub using: Use,
    pub stamp: Stamp,
    pub layout: Layout,
    pub order: &'a Order,
    pub last_run: &'a [Vec<u64>],
    pub uses: &'a [Use],
    pub conflicts: &'a mut Conflicts,
    /// The lanes that have been counted as racing. A lane counts once, however wide its access.
    pub reported: Mask,
    /// The lanes that read a cell which had not been written.
    pub unwritten: Mask,
}

impl Visit<'_> {
    /// Visits the leading groups that lie in the page at `start`, and returns how many do.
    #[inline]
    pub fn page(&mut self, page: &mut Page, start: u64, groups: &[Group]) -> usize {
        let is_plain_read = self.using.operation == Operation::Read && page.atomics.is_empty();
        let (stamp, size, shift) = (self.stamp, self.access.size, page.shift);
        let base = self.pattern.base.wrapping_sub(start);
        let mut done = 0;
        // Most accesses read one cell whose write is long over, and need no more than this loop.
        if is_plain_read && size >> shift == 1 {
            let mut unwritten = 0;
            for group in groups {
                let cell = (base.wrapping_add(group.distance) >> shift) as usize;
                let write = page.write(cell);
                let Some(readers) = page.readers.get_mut(cell) else {
                    break;
                };
                if !stamp.is_settled(write) {
                    break;
                }
                unwritten |= if write == EMPTY { group.lanes } else { 0 };
                stamp.add_readers(
                    readers,
                    stamp.record(group.first_lane.into()),
                    stamp.record(group.last_lane.into()),
                );
                done += 1;
            }
            self.unwritten |= unwritten;
        }
        for group in &groups[done..] {
            let offset = base.wrapping_add(group.distance);
            if offset >= PAGE {
                break;
            }
            for cell in page.cells(offset, size) {
                if self.using.operation == Operation::Read {
                    self.read(page, cell, group);
                } else if self.using.atomic_within.is_some() {
                    self.atomic(page, cell, group);
                } else {
                    each_lane(group.lanes).for_each(|lane| self.write(page, cell, lane));
                }
            }
            done += 1;
        }
        done
    }

    #[inline]
    fn read(&mut self, page: &mut Page, cell: usize, group: &Group) {
        let write = page.write(cell);
        self.unwritten |= if write == EMPTY { group.lanes } else { 0 };
        if !self.stamp.is_settled(write) {
            for lane in each_lane(group.lanes) {
                if self.races(write, lane) {
                    // A thread that stored the value itself reads it whoever wins.
                    let is_harmless =
                        write & SAME_VALUE != 0 && self.has_run(self.warp(), use_of(write));
                    self.report(write, lane, is_harmless);
                }
            }
        }
        if let Some(atomic) = page
            .atomics
            .get_mut(cell)
            .filter(|atomic| **atomic != EMPTY)
        {
            each_lane(group.lanes).for_each(|lane| self.check(*atomic, lane));
            // An atomic read comes after the write that it sees, and so does all that follows it.
            if self.using.atomic_within.is_some() {
                *atomic = EMPTY;
            }
        }
        let [first, last] =
            [group.first_lane, group.last_lane].map(|lane| self.stamp.record(lane.into()));
        self.stamp.add_readers(&mut page.readers[cell], first, last);
    }

    #[inline]
    fn write(&mut self, page: &mut Page, cell: usize, lane: usize) {
        let previous = page.writes[cell];
        let mut record = self.stamp.record(lane);
        let races = self.races(previous, lane);
        let is_unchanged = self.access.unchanged & 1 << lane != 0;
        let repeats = is_unchanged
            && (races || previous & SAME_VALUE != 0 && !self.stamp.is_settled(previous));
        if let Some(readers) = page.readers.get_mut(cell) {
            for reader in std::mem::take(readers) {
                if self.races(reader, lane) {
                    self.report(reader, lane, repeats);
                }
            }
        }
        if let Some(atomic) = page.atomics.get_mut(cell) {
            self.check(std::mem::take(atomic), lane);
        }
        if races {
            self.report(previous, lane, is_unchanged);
        }
        if repeats {
            record |= SAME_VALUE;
        }
        page.writes[cell] = record;
    }

    fn atomic(&mut self, page: &mut Page, cell: usize, group: &Group) {
        let write = page.writes[cell];
        let only_stores = self.using.operation == Operation::Write;
        let stored = if only_stores {
            Mask::MAX
        } else {
            self.access.stored
        };
        if write == EMPTY {
            self.unwritten |= if only_stores {
                0
            } else {
                1 << group.first_lane
            };
            page.writes[cell] = FORGOTTEN;
        }
        let readers = page.readers.get(cell).copied().unwrap_or_default();
        for lane in each_lane(group.lanes) {
            self.check(write, lane);
            self.check(std::mem::take(&mut page.atomics[cell]), lane);
            if stored & 1 << lane != 0 {
                readers
                    .into_iter()
                    .for_each(|reader| self.check(reader, lane));
                page.atomics[cell] = self.stamp.record(lane);
            }
        }
    }

    #[inline]
    fn check(&mut self, earlier: Record, lane: usize) {
        if self.races(earlier, lane) {
            self.report(earlier, lane, false);
        }
    }

    #[inline]
    fn races(&self, earlier: Record, lane: usize) -> bool {
        let now = self.stamp.record(lane);
        !self.stamp.is_past(earlier, now) && self.is_unordered(earlier, now)
    }

    fn is_unordered(&self, earlier: Record, now: Record) -> bool {
        let block = self.layout.block_of(earlier);
        let needed = Some(if block == self.order.block {
            Scope::Block
        } else {
            Scope::Device
        });
        let both_atomic = self.using.atomic_within >= needed
            && self.uses[use_of(earlier)].atomic_within >= needed;
        !both_atomic
            && !self.order.precedes(
                block,
                thread_of(earlier),
                self.layout.epoch_of(earlier),
                thread_of(now),
            )
    }

    fn warp(&self) -> usize {
        thread_of(self.stamp.record(0)) / WARP
    }

    /// Whether a warp of this block has run a use since the last barrier.
    fn has_run(&self, warp: usize, using: usize) -> bool {
        self.last_run[warp]
            .get(using)
            .is_some_and(|&epoch| epoch > self.order.settled)
    }

    #[cold]
    fn report(&mut self, earlier: Record, lane: usize, is_harmless: bool) {
        let now = self.stamp.record(lane);
        let side = |record| Side {
            using: self.uses[use_of(record)],
            block: self.layout.block_of(record),
            thread: thread_of(record),
        };
        let (sides, other_warp) = ([side(earlier), side(now)], thread_of(earlier) / WARP);
        let reach = match (sides[0].block == sides[1].block, other_warp == self.warp()) {
            (false, _) => Reach::Grid,
            (true, false) => Reach::Block,
            (true, true) => Reach::Warp,
        };
        // A warp that has run both shows which comes first in the program.
        let leader = match reach {
            Reach::Grid => None,
            _ if self.has_run(self.warp(), use_of(earlier)) => Some(0),
            _ => self.has_run(other_warp, use_of(now)).then_some(1),
        };
        let count = u64::from(self.reported & 1 << lane == 0);
        self.reported |= 1 << lane;
        let (region, offset) = (self.access.region, self.access.offsets[lane]);
        let conflict = Conflict {
            region,
            offset,
            sides,
            leader,
            reach,
            is_harmless,
            count,
        };
        self.conflicts.add([use_of(earlier), use_of(now)], conflict);
    }
}
