//! The races that have been seen: one example and a count for each pair of instructions.

use std::collections::BTreeMap;

use super::record::Use;
use crate::Operation;
use crate::observe::{Scene, wording};

/// Past this many kinds of pair, further ones are only counted.
const MOST_CONFLICTS: usize = 1024;

/// The smallest group that holds both threads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Warp,
    Block,
    Grid,
}

#[derive(Clone, Copy)]
pub(super) struct Side {
    pub using: Use,
    pub block: u64,
    pub thread: usize,
}

impl Side {
    pub fn writes(&self) -> bool {
        self.using.operation != Operation::Read
    }
}

pub(super) struct Conflict {
    pub region: usize,
    pub offset: u64,
    /// In the order in which they happened to run.
    pub sides: [Side; 2],
    /// The side that comes first in the program, where that is known.
    pub leader: Option<usize>,
    pub reach: Reach,
    /// Whether the threads store the same value, so that it does not matter who wins.
    pub is_harmless: bool,
    pub count: u64,
}

impl Conflict {
    pub fn is_on_line(&self, scene: &Scene, pc: u32) -> bool {
        self.sides
            .iter()
            .any(|side| wording::same_line(scene.location(side.using.pc), scene.location(pc)))
    }
}

#[derive(Default)]
pub(super) struct Conflicts {
    in_order: Vec<Conflict>,
    index: BTreeMap<(usize, bool, [usize; 2], Reach), usize>,
}

impl Conflicts {
    pub fn add(&mut self, uses: [usize; 2], conflict: Conflict) {
        let key = (conflict.region, conflict.is_harmless, uses, conflict.reach);
        let mut known = self.index.get(&key);
        if known.is_none() && self.in_order.len() >= MOST_CONFLICTS {
            let alike =
                (key.0, key.1, [0; 2], Reach::Warp)..(key.0, key.1, [usize::MAX; 2], Reach::Grid);
            known = self.index.range(alike).next().map(|(_, index)| index);
        }
        match known {
            Some(&index) => self.in_order[index].count += conflict.count,
            None => {
                self.index.insert(key, self.in_order.len());
                self.in_order.push(conflict);
            }
        }
    }

    pub fn all(&self) -> &[Conflict] {
        &self.in_order
    }
}
