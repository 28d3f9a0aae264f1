//! The accesses that are remembered for each cell of a region.
//!
//! A cell is a word, or a byte in a page that has had a narrower access. It holds the last plain
//! write, two readers and the last atomic write, and a page has room only for the kinds that it has
//! met. That is at most 8 bytes for each byte of a page of words. A page of bytes always has room
//! for its writes, but the rest is rationed, so that the whole stays under 16 bytes for each byte.

use std::collections::VecDeque;
use std::ops::Range;

use super::record::{EMPTY, Record};
use crate::Operation;

pub(super) const PAGE: u64 = 256;
const WORD_SHIFT: u32 = 2;
/// One page of bytes in this many keeps its readers and atomics, beyond the first few.
const RATION: usize = 4;
const UNRATIONED_PAGES: usize = 128;

pub(super) struct Page {
    /// The logarithm of a cell's size.
    pub shift: u32,
    pub writes: Box<[Record]>,
    pub readers: Box<[[Record; 2]]>,
    pub atomics: Box<[Record]>,
    /// Whether it is in `Shadow::rationed`.
    is_rationed: bool,
}

impl Page {
    /// The cells of an access.
    #[inline]
    pub fn cells(&self, offset: u64, size: u32) -> Range<usize> {
        let first = (offset % PAGE) as usize >> self.shift;
        first..first + (size >> self.shift) as usize
    }

    /// The cells from an offset up to `end`, or to the end of the page.
    fn cells_within(&self, offset: u64, end: u64) -> Range<usize> {
        let end = (end - (offset - offset % PAGE)).min(PAGE);
        self.cells(offset, 0).start..end.div_ceil(1 << self.shift) as usize
    }

    #[inline]
    pub fn write(&self, cell: usize) -> Record {
        self.writes.get(cell).copied().unwrap_or(EMPTY)
    }

    #[inline]
    fn has_room_for(&self, operation: Operation) -> bool {
        match operation {
            Operation::Read => !self.readers.is_empty(),
            Operation::Write => !self.writes.is_empty(),
            Operation::Atomic => !self.atomics.is_empty(),
        }
    }
}

#[derive(Default)]
pub(super) struct Shadow {
    /// For each page of the region, 0, or 1 more than its index in `pages`.
    table: Vec<u32>,
    pages: Vec<Page>,
    pages_of_bytes: usize,
    /// The pages of bytes that have readers or atomics, oldest first.
    rationed: VecDeque<u32>,
}

impl Shadow {
    #[inline]
    fn index(&self, offset: u64) -> Option<usize> {
        (*self.table.get((offset / PAGE) as usize)? as usize).checked_sub(1)
    }

    /// The page of an offset, with cells and room that suit an access. Any write that is atomic
    /// counts as `Operation::Atomic`.
    #[inline]
    pub fn page(
        &mut self,
        region_size: u64,
        offset: u64,
        size: u32,
        operation: Operation,
    ) -> &mut Page {
        let suits = |page: &Page| size >> page.shift != 0 && page.has_room_for(operation);
        let index = match self.index(offset) {
            Some(index) if suits(&self.pages[index]) => index,
            _ => self.prepare(region_size, (offset / PAGE) as usize, size, operation),
        };
        &mut self.pages[index]
    }

    #[inline(never)]
    fn prepare(
        &mut self,
        region_size: u64,
        number: usize,
        size: u32,
        operation: Operation,
    ) -> usize {
        if self.table.is_empty() {
            self.table = vec![0; region_size.div_ceil(PAGE) as usize];
        }
        if self.table[number] == 0 {
            let (writes, readers, atomics) = Default::default();
            self.pages.push(Page {
                shift: WORD_SHIFT,
                writes,
                readers,
                atomics,
                is_rationed: false,
            });
            self.table[number] = self.pages.len() as u32;
        }
        let index = self.table[number] as usize - 1;
        let page = &mut self.pages[index];
        if size >> page.shift == 0 {
            page.shift = 0;
            split(&mut page.writes);
            split(&mut page.readers);
            split(&mut page.atomics);
            self.pages_of_bytes += 1;
        }
        let cells = PAGE as usize >> page.shift;
        if operation == Operation::Read && page.readers.is_empty() {
            page.readers = vec![[EMPTY; 2]; cells].into();
        }
        if operation != Operation::Read && page.writes.is_empty() {
            page.writes = vec![EMPTY; cells].into();
        }
        if operation == Operation::Atomic && page.atomics.is_empty() {
            page.atomics = vec![EMPTY; cells].into();
        }
        if page.shift == 0 && !page.is_rationed && page.readers.len() + page.atomics.len() > 0 {
            page.is_rationed = true;
            self.rationed.push_back(index as u32);
            if self.rationed.len() > UNRATIONED_PAGES + self.pages_of_bytes / RATION
                && let Some(oldest) = self.rationed.pop_front()
            {
                let oldest = &mut self.pages[oldest as usize];
                (oldest.readers, oldest.atomics, oldest.is_rationed) = Default::default();
            }
        }
        index
    }

    /// Forgets everything, and keeps the room for the next block.
    pub fn clear(&mut self) {
        for page in &mut self.pages {
            page.writes.fill(EMPTY);
            page.readers.fill([EMPTY; 2]);
            page.atomics.fill(EMPTY);
        }
    }

    /// Forgets the cells that hold any of these bytes.
    pub fn forget(&mut self, bytes: Range<u64>) {
        for start in (bytes.start - bytes.start % PAGE..bytes.end).step_by(PAGE as usize) {
            let Some(index) = self.index(start) else {
                continue;
            };
            let page = &mut self.pages[index];
            let cells = page.cells_within(start.max(bytes.start), bytes.end);
            page.writes
                .get_mut(cells.clone())
                .unwrap_or_default()
                .fill(EMPTY);
            page.readers
                .get_mut(cells.clone())
                .unwrap_or_default()
                .fill([EMPTY; 2]);
            page.atomics.get_mut(cells).unwrap_or_default().fill(EMPTY);
        }
    }

    /// The first byte in the range that has been written, or the first that has not.
    pub fn find(&self, bytes: Range<u64>, written: bool) -> Option<u64> {
        let mut offset = bytes.start;
        while offset < bytes.end {
            let start = offset - offset % PAGE;
            let found = match self.index(offset).map(|index| &self.pages[index]) {
                Some(page) if !page.writes.is_empty() => page
                    .cells_within(offset, bytes.end)
                    .find(|&cell| (page.writes[cell] != EMPTY) == written)
                    .map(|cell| offset.max(start + ((cell as u64) << page.shift))),
                _ => (!written).then_some(offset),
            };
            if found.is_some() {
                return found;
            }
            offset = start + PAGE;
        }
        None
    }
}

fn split<T: Copy>(words: &mut Box<[T]>) {
    *words = words
        .iter()
        .flat_map(|&word| [word; 1 << WORD_SHIFT])
        .collect();
}
