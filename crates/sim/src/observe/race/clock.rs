//! A vector clock of bounded size.
//!
//! Each block counts epochs, and starts a new one whenever any of its threads synchronises. A clock
//! says, for some threads, warps and blocks, before which epoch their accesses are known to be
//! over. One that grows too large claims to know more than it does. That can hide a race, but it
//! can never make one up.

use std::rc::Rc;

use crate::registers::WARP;

pub(super) const MOST_ENTRIES: usize = 96;

/// A block, a warp or a thread. Those of one block sort together, the widest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Party(u64);

impl Party {
    const IN_BLOCK: u64 = 2048;
    const FIRST_THREAD: u64 = 64;

    pub fn block(block: u64) -> Self {
        Self(block.wrapping_mul(Self::IN_BLOCK))
    }

    pub fn warp(block: u64, warp: usize) -> Self {
        Self(Self::block(block).0 + 1 + warp as u64)
    }

    pub fn thread(block: u64, thread: usize) -> Self {
        Self(Self::block(block).0 + Self::FIRST_THREAD + thread as u64)
    }

    fn block_number(self) -> u64 {
        self.0 / Self::IN_BLOCK
    }

    /// A thread's warp. A warp or a block stays as it is.
    fn widened(self) -> Self {
        match (self.0 % Self::IN_BLOCK).checked_sub(Self::FIRST_THREAD) {
            Some(thread) => Self::warp(self.block_number(), thread as usize / WARP),
            None => self,
        }
    }
}

#[derive(Debug, Default, PartialEq)]
struct Knowledge {
    /// All that the blocks with lower numbers do counts as known.
    blocks_below: u64,
    /// Sorted, with no entry that a wider one implies.
    entries: Vec<(Party, u64)>,
}

/// Cheap to copy: threads that know the same share it.
#[derive(Clone, Debug, Default)]
pub(super) struct Clock(Option<Rc<Knowledge>>);

impl Clock {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether a thread's accesses in an epoch are known to be over.
    pub fn knows(&self, block: u64, thread: usize, epoch: u64) -> bool {
        let Some(known) = &self.0 else { return false };
        let thread = Party::thread(block, thread);
        block < known.blocks_below
            || [Party::block(block), thread.widened(), thread]
                .iter()
                .any(|party| {
                    let found = known.entries.binary_search_by_key(party, |entry| entry.0);
                    found.is_ok_and(|index| epoch < known.entries[index].1)
                })
    }

    /// Whether it knows anything of a block.
    pub fn mentions(&self, block: u64) -> bool {
        self.0.as_ref().is_some_and(|known| {
            block < known.blocks_below
                || known
                    .entries
                    .binary_search_by_key(&block, |entry| entry.0.block_number())
                    .is_ok()
        })
    }

    /// Learns that what each party did before its epoch is over. The entries come sorted.
    pub fn learn(&mut self, entries: &[(Party, u64)]) {
        let nothing = Knowledge::default();
        let known = self.0.as_deref().unwrap_or(&nothing);
        self.0 = Some(Rc::new(Knowledge::merged(
            known.blocks_below,
            &known.entries,
            entries,
        )));
    }

    /// Learns all that another clock knows.
    pub fn join(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (_, None) => {}
            (None, _) => *self = other.clone(),
            (Some(ours), Some(theirs)) if Rc::ptr_eq(ours, theirs) => {}
            (Some(ours), Some(theirs)) => {
                let blocks_below = ours.blocks_below.max(theirs.blocks_below);
                let merged = Knowledge::merged(blocks_below, &ours.entries, &theirs.entries);
                if merged == **theirs {
                    *self = other.clone();
                } else if merged != **ours {
                    self.0 = Some(Rc::new(merged));
                }
            }
        }
    }

    /// Whether the two are copies of one clock.
    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}

impl Knowledge {
    fn merged<'a>(
        blocks_below: u64,
        mut left: &'a [(Party, u64)],
        mut right: &'a [(Party, u64)],
    ) -> Self {
        let mut entries: Vec<(Party, u64)> = Vec::with_capacity(left.len() + right.len());
        // The latest entry for each wide party: the block's own, then its warps'.
        let mut wide = [(Party(0), 0); Party::FIRST_THREAD as usize];
        let place = |party: Party| (party.0 % Party::FIRST_THREAD) as usize;
        loop {
            let from_left = right
                .first()
                .is_none_or(|next| left.first().is_some_and(|ours| ours < next));
            let source = if from_left { &mut left } else { &mut right };
            let Some(&(party, epoch)) = source.split_off_first() else {
                break;
            };
            let implied = [Party::block(party.block_number()), party.widened()]
                .into_iter()
                .any(|wider| wide[place(wider)].0 == wider && wide[place(wider)].1 >= epoch);
            if implied || epoch == 0 || party.block_number() < blocks_below {
                continue;
            }
            if party == party.widened() {
                wide[place(party)] = (party, epoch);
            }
            match entries.last_mut() {
                Some(last) if last.0 == party => last.1 = last.1.max(epoch),
                _ => entries.push((party, epoch)),
            }
        }
        let merged = Self {
            blocks_below,
            entries,
        };
        if merged.entries.len() > MOST_ENTRIES {
            merged.coarsened()
        } else {
            merged
        }
    }

    /// Lets warps stand for their threads, and if that is not enough, gives up the oldest blocks.
    fn coarsened(mut self) -> Self {
        for entry in &mut self.entries {
            entry.0 = entry.0.widened();
        }
        self.entries
            .sort_unstable_by_key(|&(party, epoch)| (party, std::cmp::Reverse(epoch)));
        self.entries.dedup_by_key(|entry| entry.0);
        if let Some(last_dropped) = self.entries.len().checked_sub(MOST_ENTRIES * 2 / 3) {
            self.blocks_below = self.entries[last_dropped].0.block_number() + 1;
        }
        Self::merged(self.blocks_below, &self.entries, &[])
    }
}

/// Remembers the last join, since neighbouring lanes mostly know the same and learn the same.
#[derive(Default)]
pub(super) struct Joiner {
    before: Clock,
    learnt: Clock,
    after: Clock,
}

impl Joiner {
    pub fn join(&mut self, clock: &mut Clock, other: &Clock) {
        if other.is_empty() {
            return;
        }
        if !(clock.is(&self.before) && other.is(&self.learnt)) {
            (self.before, self.learnt, self.after) = (clock.clone(), other.clone(), clock.clone());
            self.after.join(other);
        }
        *clock = self.after.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_exact_while_it_is_small() {
        let mut clock = Clock::default();
        clock.learn(&[
            (Party::block(3), 2),
            (Party::warp(3, 1), 4),
            (Party::thread(3, 33), 6),
        ]);
        let first_unknown = |block, thread| (0..).find(|&epoch| !clock.knows(block, thread, epoch));
        assert_eq!(
            [(3, 0), (3, 32), (3, 33), (2, 33)].map(|(b, t)| first_unknown(b, t)),
            [2, 4, 6, 0].map(Some)
        );
    }

    #[test]
    fn stays_bounded_and_forgets_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut clocks = vec![(Clock::default(), Vec::new()); 4];
        for round in 0..2000 {
            let (block, thread, epoch) = (
                random.u64(0..=round / 20),
                random.usize(0..1024),
                random.u64(0..50),
            );
            let (other, its_facts) = clocks[random.usize(0..4)].clone();
            let (clock, facts) = &mut clocks[random.usize(0..4)];
            clock.learn(&[(Party::thread(block, thread), epoch + 1)]);
            facts.push((block, thread, epoch));
            if round % 10 == 0 {
                clock.join(&other);
                facts.extend(its_facts);
                facts.sort_unstable();
                facts.dedup();
                assert!(
                    facts
                        .iter()
                        .all(|&(block, thread, epoch)| clock.knows(block, thread, epoch))
                );
            }
            assert!(clock.0.as_ref().unwrap().entries.len() <= MOST_ENTRIES);
        }
    }
}
