//! Finds data races by happens-before, whatever order the threads happened to run in.

mod cause;
mod cell;
mod clock;
mod conflict;
mod copies;
mod crowd;
mod evidence;
mod explain;
mod flags;
mod flights;
mod gaps;
mod help;
mod intent;
mod order;
mod record;
mod shadow;
mod strong;

use std::collections::HashMap;
use std::ops::Range;

pub(crate) use self::intent::{Intent, Purpose, Reach};

use self::cell::Visit;
use self::conflict::{Conflicts, Harm};
use self::evidence::Runs;
use self::flags::Flags;
use self::flights::Flights;
use self::gaps::{Gaps, Shortage};
use self::order::Order;
use self::record::{FORGOTTEN, Layout, Use};
use self::shadow::{PAGE, Room, Shadow};
use super::pattern::Pattern;
use super::{Access, At, Ordering, Scene, Scope};
use crate::registers::WARP;
use crate::{Finding, Operation, Space};

/// A resident block.
#[derive(Default)]
struct Block {
    order: Order,
    /// Indexed by warp, and then by use.
    runs: Vec<Vec<Runs>>,
    accesses: u64,
    /// Indexed by warp.
    flights: Vec<Flights>,
}

pub(super) struct Races {
    layout: Layout,
    /// The widest that any instruction of the kernel has as [`Intent::orders`].
    reach: Option<Reach>,
    blocks: Vec<Block>,
    /// Indexed by slot, and then by region.
    shared: Vec<Vec<Shadow>>,
    /// Indexed by region.
    global: Vec<Shadow>,
    /// For each region, whether an asynchronous copy has read it.
    is_source: Vec<bool>,
    flags: Flags,
    uses: Vec<Use>,
    use_numbers: HashMap<Use, usize>,
    /// For each instruction, the number of its latest read and of its latest write.
    latest_use: Vec<[usize; 2]>,
    conflicts: Conflicts,
    gaps: Gaps,
}

impl Races {
    pub fn new(scene: &Scene) -> Self {
        Self {
            layout: Layout::new(scene.blocks()),
            reach: scene
                .sites
                .iter()
                .filter_map(|site| site.intent.orders)
                .max(),
            blocks: Vec::new(),
            shared: Vec::new(),
            global: scene.regions.iter().map(|_| Shadow::default()).collect(),
            is_source: vec![false; scene.regions.len()],
            flags: Flags::default(),
            uses: Vec::new(),
            use_numbers: HashMap::new(),
            latest_use: vec![[0; 2]; scene.sites.len()],
            conflicts: Conflicts::default(),
            gaps: Gaps::default(),
        }
    }

    pub fn block_started(&mut self, scene: &Scene, slot: usize, number: u64) {
        if self.blocks.len() <= slot {
            self.blocks.resize_with(slot + 1, Block::default);
            self.shared.resize_with(slot + 1, Vec::new);
        }
        let block = &mut self.blocks[slot];
        block.order = Order::new(scene, number);
        self.shared[slot].resize_with(scene.regions.len(), Shadow::default);
        self.shared[slot].iter_mut().for_each(Shadow::clear);
        block.runs.resize_with(scene.warps_in_block(), Vec::new);
        block
            .runs
            .iter_mut()
            .for_each(|runs| runs.fill(Runs::default()));
        block
            .flights
            .resize_with(scene.warps_in_block(), Flights::default);
        block.flights.iter_mut().for_each(Flights::clear);
        self.flags.block_started(slot);
    }

    pub fn fenced(&mut self, at: At, ordering: Ordering, scope: Scope) {
        self.blocks[at.slot].order.fence(at, ordering, scope);
    }

    pub fn warp_synchronized(&mut self, at: At) {
        self.blocks[at.slot].order.warp_barrier(at);
    }

    pub fn arrived(&mut self, at: At, barrier: usize) {
        self.blocks[at.slot].order.arrive(at, barrier);
    }

    pub fn barrier_opened(&mut self, slot: usize, barrier: usize, waited: &[At], for_all: bool) {
        self.blocks[slot]
            .order
            .block_barrier(barrier, waited, for_all);
    }

    pub fn allocated(&mut self, region: usize, bytes: Range<u64>) {
        self.global[region].forget(bytes);
    }

    /// Checks and remembers an access to global or shared memory.
    #[inline]
    pub fn accessed(&mut self, scene: &Scene, at: At, pc: u32, access: &Access, pattern: &Pattern) {
        let writes = access.operation != Operation::Read;
        if scene.sites[at.pc as usize].intent.purpose == Purpose::Copy {
            // When the executor moves the bytes says nothing of when a GPU would.
            if !writes {
                self.copy_started(scene, at, pc, access, pattern);
            }
            return;
        }
        let number = self.number(scene, at, pc, access);
        if writes && self.is_source[access.region] && !self.gaps.has_stopped() {
            self.check_sources(at, number, access);
        }
        self.visit(scene, at, number, access, pattern);
    }

    #[inline]
    fn visit(&mut self, scene: &Scene, at: At, number: usize, access: &Access, pattern: &Pattern) {
        let (region, using) = (&scene.regions[access.region], self.uses[number]);
        let is_shared = region.space == Space::Shared;
        let block = &mut self.blocks[at.slot];
        let room = match (using.writes(), using.atomic_within) {
            (true, Some(_)) => Room::Atomic,
            (true, None) => Room::Write,
            (false, _) if using.purpose == Purpose::ReadOnly => Room::ReadOnly,
            (false, _) => Room::Reader,
        };
        // In an epoch of its own, a signal shows which accesses came before it.
        block.order.epoch += u64::from(room == Room::Atomic);
        let stamp = self.layout.stamp(&block.order, at.warp, number);
        let Some(stamp) = stamp.filter(|_| !self.gaps.has_stopped()) else {
            self.stop(at, using.pc, access.region);
            self.only_note_writes(scene, at, access, pattern);
            return;
        };
        let shadow = match is_shared {
            true => &mut self.shared[at.slot][access.region],
            false => &mut self.global[access.region],
        };
        block.note_run(at.warp as usize, number);
        let mut visit = Visit {
            scene,
            at,
            access,
            pattern,
            is_shared,
            using,
            stamp,
            layout: self.layout,
            telling_distance: self.layout.distance_beyond(self.reach),
            block,
            flags: &mut self.flags,
            uses: &self.uses,
            conflicts: &mut self.conflicts,
            gaps: &mut self.gaps,
            crowd_bytes: 0,
            reported: 0,
        };
        let mut groups = &pattern.groups[..];
        while let Some(group) = groups.first() {
            let offset = pattern.offset(group);
            let (page, crowd_bytes) = shadow.page(region.size, offset, access.size, room);
            visit.crowd_bytes = *crowd_bytes;
            groups = &groups[visit.page(page, offset - offset % PAGE, groups)..];
            *crowd_bytes = visit.crowd_bytes;
        }
        visit.block.order.epoch += u64::from(using.ordering.releases());
    }

    /// Gives up, since without this access's part in ordering others, a race could be made up.
    #[cold]
    fn stop(&mut self, at: At, pc: u32, region: usize) {
        if !self.gaps.has_stopped() {
            let thread = at.warp as usize * WARP + at.lanes.trailing_zeros() as usize;
            let who = (self.blocks[at.slot].order.block, thread);
            self.gaps.add(Shortage::Numbers, region, pc, who);
        }
    }

    fn only_note_writes(&mut self, scene: &Scene, at: At, access: &Access, pattern: &Pattern) {
        let region = &scene.regions[access.region];
        let shadow = match region.space {
            Space::Shared => &mut self.shared[at.slot][access.region],
            _ => &mut self.global[access.region],
        };
        for group in pattern
            .groups
            .iter()
            .filter(|_| access.operation != Operation::Read)
        {
            let offset = pattern.offset(group);
            let (page, _) = shadow.page(region.size, offset, access.size, Room::Write);
            let cells = page.cells(offset, access.size);
            page.writes[cells].fill(FORGOTTEN);
        }
    }

    /// The index in `uses` of an access.
    #[inline]
    fn number(&mut self, scene: &Scene, at: At, pc: u32, access: &Access) -> usize {
        let purpose = scene.sites[at.pc as usize].intent.purpose;
        let is_strong = match (access.ordering, access.operation) {
            (Ordering::Weak, _) => purpose == Purpose::Guess,
            // After a fence it is the older way to raise a flag. Without one it orders nothing.
            (Ordering::Volatile, Operation::Write) => {
                self.blocks[at.slot].order.has_fenced(at.warp as usize)
            }
            _ => true,
        };
        // A volatile access names no scope, and in shared memory each scope holds all who can see it.
        let scope = || match (access.ordering, scene.regions[access.region].space) {
            (Ordering::Volatile | Ordering::Weak, _) | (_, Space::Shared) => Scope::Device,
            _ => access.scope,
        };
        let using = Use {
            pc,
            operation: access.operation,
            ordering: access.ordering,
            purpose,
            atomic_within: is_strong.then(scope),
        };
        let latest = &mut self.latest_use[at.pc as usize][usize::from(using.writes())];
        if self.uses.get(*latest) != Some(&using) {
            *latest = *self.use_numbers.entry(using).or_insert_with(|| {
                self.uses.push(using);
                self.uses.len() - 1
            });
        }
        *latest
    }

    /// The first byte in the range that this launch has written, or the first that it has not.
    pub fn find_in_global(&self, region: usize, bytes: Range<u64>, written: bool) -> Option<u64> {
        self.global[region].find(bytes, written)
    }

    pub fn findings(&self, scene: &Scene) -> Vec<Finding> {
        let mut findings = explain::findings(scene, self.conflicts.all(), &self.uses);
        // A launch that has a race fails anyway, and will be checked again once that is mended.
        if self
            .conflicts
            .all()
            .iter()
            .all(|conflict| conflict.harm != Harm::Race)
        {
            findings.extend(self.gaps.findings(scene, self.layout));
        }
        findings
    }
}
