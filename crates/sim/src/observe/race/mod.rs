//! Finds data races by happens-before, whatever order the threads happened to run in.

mod cell;
mod clock;
mod conflict;
mod explain;
mod flags;
mod order;
mod record;
mod shadow;

use std::collections::HashMap;
use std::ops::Range;

use self::cell::Visit;
use self::conflict::Conflicts;
use self::flags::Flags;
use self::order::Order;
use self::record::{FORGOTTEN, Layout, Use};
use self::shadow::{PAGE, Shadow};
use super::pattern::Pattern;
use super::{Access, At, Ordering, Scene, Scope};
use crate::registers::Mask;
use crate::{Finding, Operation, Space};

/// A resident block.
#[derive(Default)]
struct Block {
    order: Order,
    /// Indexed by region.
    shared: Vec<Shadow>,
    /// For each warp and each use, 1 more than the epoch in which the warp last ran it.
    last_run: Vec<Vec<u64>>,
}

pub(super) struct Races {
    layout: Layout,
    blocks: Vec<Block>,
    /// Indexed by region.
    global: Vec<Shadow>,
    flags: Flags,
    uses: Vec<Use>,
    use_numbers: HashMap<Use, usize>,
    /// For each instruction, the number of its latest use.
    latest_use: Vec<usize>,
    conflicts: Conflicts,
}

impl Races {
    pub fn new(scene: &Scene) -> Self {
        Self {
            layout: Layout::new(scene.blocks()),
            blocks: Vec::new(),
            global: scene.regions.iter().map(|_| Shadow::default()).collect(),
            flags: Flags::default(),
            uses: Vec::new(),
            use_numbers: HashMap::new(),
            latest_use: vec![0; scene.sites.len()],
            conflicts: Conflicts::default(),
        }
    }

    pub fn block_started(&mut self, scene: &Scene, slot: usize, number: u64) {
        if self.blocks.len() <= slot {
            self.blocks.resize_with(slot + 1, Block::default);
        }
        let block = &mut self.blocks[slot];
        block.order = Order::new(scene, number);
        block
            .shared
            .resize_with(scene.regions.len(), Shadow::default);
        block.shared.iter_mut().for_each(Shadow::clear);
        block.last_run.resize_with(scene.warps_in_block(), Vec::new);
        block.last_run.iter_mut().for_each(|epochs| epochs.fill(0));
    }

    pub fn forget_shared(&mut self, slot: usize, region: usize, bytes: Range<u64>) {
        self.blocks[slot].shared[region].forget(bytes);
    }

    pub fn fenced(&mut self, at: At, scope: Scope) {
        self.blocks[at.slot].order.fence(at, scope);
    }

    pub fn warp_synchronized(&mut self, at: At) {
        self.blocks[at.slot].order.warp_barrier(at);
    }

    pub fn block_synchronized(&mut self, waited: &[At], arrived: &[At], for_all: bool) {
        if let Some(at) = waited.first() {
            self.blocks[at.slot]
                .order
                .block_barrier(waited, arrived, for_all);
        }
    }

    pub fn allocated(&mut self, region: usize, bytes: Range<u64>) {
        self.global[region].forget(bytes);
    }

    /// Checks and remembers an access to global or shared memory. Returns the lanes that read a
    /// byte which this launch, or for shared memory this block, had not written.
    #[inline]
    pub fn accessed(
        &mut self,
        scene: &Scene,
        at: At,
        pc: u32,
        access: &Access,
        pattern: &Pattern,
    ) -> Mask {
        let region = &scene.regions[access.region];
        let is_shared = region.space == Space::Shared;
        let using = self.describe(at, pc, access);
        let number = self.number(at, using);
        let block = &mut self.blocks[at.slot];
        let last_run = &mut block.last_run[at.warp as usize];
        if last_run.len() <= number {
            last_run.resize(number + 1, 0);
        }
        last_run[number] = block.order.epoch + 1;

        let ends_epoch = using.atomic_within.is_some()
            && block
                .order
                .synchronize(at, access, (!is_shared).then_some(&mut self.flags));
        let shadow = if is_shared {
            &mut block.shared[access.region]
        } else {
            &mut self.global[access.region]
        };
        let room = match (access.operation, using.atomic_within) {
            (Operation::Write, Some(_)) => Operation::Atomic,
            (operation, _) => operation,
        };
        let mut unwritten = 0;
        if let Some(stamp) = self.layout.stamp(&block.order, at.warp, number) {
            let mut visit = Visit {
                access,
                pattern,
                using,
                stamp,
                layout: self.layout,
                order: &block.order,
                last_run: &block.last_run,
                uses: &self.uses,
                conflicts: &mut self.conflicts,
                reported: 0,
                unwritten: 0,
            };
            let mut groups = &pattern.groups[..];
            while let Some(group) = groups.first() {
                let offset = pattern.offset(group);
                let page = shadow.page(region.size, offset, access.size, room);
                groups = &groups[visit.page(page, offset - offset % PAGE, groups)..];
            }
            unwritten = visit.unwritten;
        } else if access.operation != Operation::Read {
            for group in &pattern.groups {
                let offset = pattern.offset(group);
                let page = shadow.page(region.size, offset, access.size, Operation::Write);
                let cells = page.cells(offset, access.size);
                page.writes[cells].fill(FORGOTTEN);
            }
        }
        block.order.epoch += u64::from(ends_epoch);
        unwritten
    }

    #[inline]
    fn describe(&self, at: At, pc: u32, access: &Access) -> Use {
        let is_atomic = match (access.ordering, access.operation) {
            (_, Operation::Atomic) => true,
            (Ordering::Weak, _) => false,
            // After a fence it is the older way to raise a flag. Without one it orders nothing.
            (Ordering::Volatile, Operation::Write) => {
                self.blocks[at.slot].order.has_fenced(at.warp)
            }
            _ => true,
        };
        Use {
            pc,
            operation: access.operation,
            atomic_within: is_atomic.then(|| order::scope_of(access)),
            is_volatile: access.ordering == Ordering::Volatile,
        }
    }

    #[inline]
    fn number(&mut self, at: At, using: Use) -> usize {
        let latest = &mut self.latest_use[at.pc as usize];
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

    /// Whether a block has written any of these bytes.
    pub fn any_in_shared(&self, slot: usize, region: usize, bytes: Range<u64>) -> bool {
        self.blocks[slot].shared[region].find(bytes, true).is_some()
    }

    /// Whether an instruction's accesses to a region are part of a race that is an error.
    pub fn involve(&self, scene: &Scene, region: usize, pc: u32) -> bool {
        self.conflicts.all().iter().any(|conflict| {
            conflict.region == region && !conflict.is_harmless && conflict.is_on_line(scene, pc)
        })
    }

    pub fn findings(&self, scene: &Scene) -> Vec<Finding> {
        explain::findings(scene, self.conflicts.all(), &self.uses)
    }
}
