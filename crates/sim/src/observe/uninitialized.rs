//! Finds reads of memory that holds no value.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Access, At, Region, Scene, mask_where, wording};
use crate::registers::{Mask, WARP};
use crate::{Finding, Kind, Label, Operation, Severity, Space, Thread};

/// Some lanes' read of memory that holds no value.
pub(super) struct EmptyRead {
    /// In the user's own code.
    pc: u32,
    region: usize,
    /// The lowest lane's.
    offset: u64,
    pub size: u32,
    pub lanes: Mask,
}

impl EmptyRead {
    pub fn new(pc: u32, access: &Access, lanes: Mask) -> Self {
        let offset = access.offsets[lanes.trailing_zeros() as usize % WARP];
        Self {
            pc,
            region: access.region,
            offset,
            size: access.size,
            lanes,
        }
    }
}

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
    pub fn add(&mut self, scene: &Scene, at: At, block: u64, read: EmptyRead) {
        let rank = self.by_region_and_pc.len();
        let thread = at.warp as usize * WARP + read.lanes.trailing_zeros() as usize;
        let first = self
            .by_region_and_pc
            .entry((read.region, read.pc))
            .or_insert_with(|| Read {
                rank,
                thread: scene.thread(block, thread),
                offset: read.offset,
                count: 0,
            });
        first.count += u64::from(read.lanes.count_ones());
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
            finding.notes.extend(wording::more_like_this(finding.count));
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
    let (region, site) = (&scene.regions[access.region], &scene.sites[at.pc as usize]);
    if access.operation == Operation::Atomic {
        // An atomic byte is updated through its word, whose other bytes may be padding.
        let is_empty = |lane| !region.may_have_gaps() || !any_set(access.bytes_of(lane));
        return if site.may_discard {
            0
        } else {
            mask_where(suspects, is_empty)
        };
    }
    if suspects == 0 || !region.may_have_gaps() {
        return suspects;
    }
    // With no type there is no telling where an element ends. A `Vec` even moves its spare room.
    let has_no_type = region.buffer.is_none() && region.element.size == 1;
    if has_no_type && (site.may_discard || !site.surely_used && region.space == Space::Global) {
        return 0;
    }
    // A gap may be loaded along with the rest of its element, so long as there is a rest.
    let takes_gaps =
        site.only_copies || site.may_discard || region.element.name.contains("Option<");
    let unit = if takes_gaps {
        region.element_bytes()
    } else {
        1
    };
    mask_where(suspects, |lane| {
        let Range { start, end } = access.bytes_of(lane);
        !any_set(start - start % unit..end.next_multiple_of(unit).min(region.size))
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
