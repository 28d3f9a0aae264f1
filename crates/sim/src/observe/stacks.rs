//! Which bytes of a warp's local memory hold a value. Nothing says what types they have.

use std::ops::Range;

use super::uninitialized::EmptyRead;
use super::{Access, Region, mask_where};
use crate::execute::POISON;
use crate::registers::{Mask, WARP, each_lane};

#[derive(Default)]
pub(super) struct Stacks {
    /// For each byte, the lanes that have written it.
    written: Vec<Mask>,
    /// A read that found no value, and is only a copy. It is a mistake if it ends in a number.
    carried: Option<EmptyRead>,
}

impl Stacks {
    pub fn clear(&mut self) {
        self.written.clear();
        self.carried = None;
    }

    pub fn open_frame(&mut self, lanes: Mask, bytes: Range<u64>) {
        let reached = self
            .written
            .iter_mut()
            .take(bytes.end as usize)
            .skip(bytes.start as usize);
        reached.for_each(|written| *written &= !lanes);
    }

    pub fn write(&mut self, lanes: Mask, access: &Access) {
        self.carried = None;
        for (lanes, bytes) in spans(lanes, access) {
            if self.written.len() < bytes.end {
                self.written.resize(bytes.end, 0);
            }
            self.written[bytes]
                .iter_mut()
                .for_each(|written| *written |= lanes);
        }
    }

    pub fn carry(&mut self, read: EmptyRead) {
        self.carried = Some(read);
    }

    /// The carried read, if this store puts what it found, which is poison, into numbers.
    #[inline]
    pub fn deliver(&mut self, region: &Region, lanes: Mask, store: &Access) -> Option<EmptyRead> {
        let read = self.carried.take().filter(|_| !region.may_have_gaps())?;
        let stores_poison = |lane| {
            let bytes = store.bytes_of(lane);
            let stored = &store.bytes[bytes.start as usize..bytes.end as usize];
            stored
                .chunks(read.size as usize)
                .any(|part| part.iter().all(|&byte| byte == POISON))
        };
        (mask_where(read.lanes & lanes, stores_poison) != 0).then_some(read)
    }

    /// The lanes that have written none of the bytes that they read.
    pub fn unwritten(&self, lanes: Mask, access: &Access) -> Mask {
        spans(lanes, access).fold(0, |unwritten, (lanes, bytes)| {
            let bytes = self.written.iter().take(bytes.end).skip(bytes.start);
            unwritten | bytes.fold(lanes, |lanes, written| lanes & !written)
        })
    }
}

/// The bytes of an access: one range for all lanes if they agree, as they mostly do.
fn spans(lanes: Mask, access: &Access) -> impl Iterator<Item = (Mask, Range<usize>)> {
    let first = lanes.trailing_zeros() as usize % WARP;
    let agree = each_lane(lanes).all(|lane| access.offsets[lane] == access.offsets[first]);
    each_lane(if agree { 1 << first } else { lanes }).map(move |lane| {
        let start = access.offsets[lane] as usize;
        (
            if agree { lanes } else { 1 << lane },
            start..start + access.size as usize,
        )
    })
}
