//! Finds reads of memory that holds no value.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Access, At, Region, Scene, lanes_of, wording};
use crate::registers::{Mask, WARP};
use crate::{Finding, Kind, Label, Severity, Space, Thread};

/// The first of an instruction's reads of one region that found no value.
struct Read {
    /// How many others were seen before it.
    rank: usize,
    thread: Thread,
    offset: u64,
    count: u64,
}

#[derive(Default)]
pub(super) struct EmptyReads {
    by_region_and_pc: BTreeMap<(usize, u32), Read>,
}

impl EmptyReads {
    pub fn add(&mut self, scene: &Scene, at: At, block: u64, access: &Access, lanes: Mask) {
        let Some(lane) = lanes_of(lanes).next() else {
            return;
        };
        let rank = self.by_region_and_pc.len();
        let read = self
            .by_region_and_pc
            .entry((access.region, scene.user_pc(at)))
            .or_insert_with(|| Read {
                rank,
                thread: scene.thread(block, at.warp as usize * WARP + lane),
                offset: access.offsets[lane],
                count: 0,
            });
        read.count += u64::from(lanes.count_ones());
    }

    /// One finding for each region, from the reads that no other finding explains.
    pub fn findings(
        &self,
        scene: &Scene,
        is_explained: impl Fn(usize, u32) -> bool,
    ) -> Vec<Finding> {
        let reads: Vec<_> = self
            .by_region_and_pc
            .iter()
            .filter(|((region, pc), _)| !is_explained(*region, *pc))
            .collect();
        let finding = |reads: &[(&(usize, u32), &Read)]| {
            let &(&(region, pc), read) = reads.iter().min_by_key(|(_, read)| read.rank)?;
            let mut finding = finding(scene, &scene.regions[region], pc, read);
            finding.count = reads.iter().map(|(_, read)| read.count).sum();
            let lines = reads.iter().map(|((_, pc), _)| scene.location(*pc));
            finding
                .notes
                .extend(wording::other_lines(lines, &[scene.location(pc)]));
            Some(finding)
        };
        reads
            .chunk_by(|a, b| a.0.0 == b.0.0)
            .filter_map(finding)
            .collect()
    }
}

/// Of the lanes that read a byte with no value, those that are wrong to. `any_set` says whether a
/// range has a byte with a value.
pub(super) fn mistaken(
    scene: &Scene,
    at: At,
    access: &Access,
    suspects: Mask,
    any_set: impl Fn(Range<u64>) -> bool,
) -> Mask {
    let region = &scene.regions[access.region];
    if !region.may_have_gaps() {
        return suspects;
    }
    // A copy takes padding along, and an `Option`'s payload is often loaded before its tag is tested.
    let takes_gaps =
        scene.sites[at.pc as usize].only_copies || region.element.name.contains("Option<");
    let unit = if takes_gaps {
        region.element_bytes()
    } else {
        1
    };
    lanes_of(suspects).fold(0, |lanes, lane| {
        let start = access.offsets[lane];
        let end = (start + u64::from(access.size))
            .next_multiple_of(unit)
            .min(region.size);
        lanes | Mask::from(!any_set(start - start % unit..end)) << lane
    })
}

fn finding(scene: &Scene, region: &Region, pc: u32, read: &Read) -> Finding {
    let name = &region.name;
    let element = read.offset / region.element_bytes();
    let is_local = region.space == Space::Local;
    let is_output = region
        .buffer
        .is_some_and(|buffer| scene.launch.buffers[buffer].must_write.is_some());
    let (message, note, help) = match region.space {
        Space::Local => (
            "a thread reads a local variable that it has not written".into(),
            "on a GPU it holds whatever was there before",
            "give the variable, or every element of the array, a value before it is read".into(),
        ),
        Space::Shared => (
            format!("a thread reads an element of `{name}` that no thread of its block has written"),
            "shared memory does not start as zeros: it holds what an earlier block left",
            "write every element that is read later: a thread past the edge of the data must still store a zero".into(),
        ),
        _ if is_output => (
            format!("a thread reads the output `{name}` before anything has written it"),
            "a new buffer does not start as zeros",
            format!("sum in a variable and store the result, or fill `{name}` before the launch"),
        ),
        _ => (
            format!("a thread reads an element of `{name}` that was never written"),
            "a new buffer does not start as zeros",
            format!("copy the data to `{name}` before the launch, and check the copy's direction and length"),
        ),
    };
    let what = if is_local {
        "it here".into()
    } else {
        wording::element(scene, region, element)
    };
    Finding {
        kind: Kind::UninitializedRead,
        severity: Severity::Error,
        message,
        labels: vec![Label {
            location: scene.location(pc).clone(),
            thread: Some(read.thread),
            text: format!("{} reads {what}", wording::thread_of_block(read.thread)),
        }],
        buffer: (!is_local).then(|| name.clone()),
        element: (!is_local).then_some(element as i64),
        count: read.count,
        notes: vec![note.into()],
        help,
    }
}

/// For each byte of a warp's stacks, the lanes that have written it.
#[derive(Default)]
pub(super) struct Stacks {
    written: Vec<Mask>,
}

impl Stacks {
    pub fn clear(&mut self) {
        self.written.clear();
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
        for (lanes, bytes) in spans(lanes, access) {
            if self.written.len() < bytes.end {
                self.written.resize(bytes.end, 0);
            }
            self.written[bytes]
                .iter_mut()
                .for_each(|written| *written |= lanes);
        }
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
    let agree = lanes_of(lanes).all(|lane| access.offsets[lane] == access.offsets[first]);
    lanes_of(if agree { 1 << first } else { lanes }).map(move |lane| {
        let start = access.offsets[lane] as usize;
        (
            if agree { lanes } else { 1 << lane },
            start..start + access.size as usize,
        )
    })
}
