//! Happens-before, as the threads of one block see it.
//!
//! A barrier of the whole block or a whole warp only moves a number. Clocks come into play with
//! partial barriers, fences, and release and acquire.

use super::clock::{Clock, Joiner, Party};
use super::flags::{Flags, Word};
use crate::Operation;
use crate::observe::{Access, At, Ordering, Scene, Scope};
use crate::registers::{Mask, WARP, each_lane};

/// One clock that holds within the block, and one that holds for the whole device.
#[derive(Clone, Default)]
struct Scoped {
    block: Clock,
    device: Clock,
}

impl Scoped {
    fn join(&mut self, other: &Self) {
        self.block.join(&other.block);
        self.device.join(&other.device);
    }

    fn get_mut(&mut self, scope: Scope) -> &mut Clock {
        match scope {
            Scope::Block => &mut self.block,
            Scope::Device => &mut self.device,
        }
    }
}

/// The halves of a release or an acquire that is made of a fence and a relaxed access. A warp
/// shares them, and a barrier hands them to the block: all threads often fence, and one signals.
#[derive(Clone, Default)]
struct Halves {
    /// What came before a fence. The next atomic store releases it.
    fenced: Scoped,
    /// What relaxed loads have seen released. The next fence acquires it.
    seen: Scoped,
}

#[derive(Default)]
struct Warp {
    lanes: Mask,
    /// The epoch that its last barrier of all lanes began.
    settled: u64,
    halves: Halves,
}

#[derive(Default)]
pub(super) struct Order {
    pub block: u64,
    pub epoch: u64,
    /// The epoch that the last barrier of all threads began.
    pub settled: u64,
    warps: Vec<Warp>,
    /// What every thread knows.
    common: Clock,
    /// What each thread knows beyond that. Empty until one of them does.
    threads: Vec<Clock>,
    halves: Halves,
    /// Releases that reach no further than this block.
    flags: Flags,
    joiner: Joiner,
}

impl Order {
    pub fn new(scene: &Scene, block: u64) -> Self {
        let warp = |warp| Warp {
            lanes: scene.lanes_in_warp(warp),
            ..Warp::default()
        };
        Self {
            block,
            warps: (0..scene.warps_in_block()).map(warp).collect(),
            ..Self::default()
        }
    }

    /// Whether what `thread` of `block` did in `epoch` happens before what our thread `now` does.
    pub fn precedes(&self, block: u64, thread: usize, epoch: u64, now: usize) -> bool {
        let same_warp = thread / WARP == now / WARP;
        let by_barrier =
            epoch < self.settled || same_warp && epoch < self.warps[now / WARP].settled;
        block == self.block && (thread == now || by_barrier)
            || self.common.knows(block, thread, epoch)
            || self
                .threads
                .get(now)
                .is_some_and(|clock| clock.knows(block, thread, epoch))
    }

    pub fn has_fenced(&self, warp: u32) -> bool {
        [&self.halves, &self.warps[warp as usize].halves]
            .iter()
            .any(|halves| !halves.fenced.block.is_empty())
    }

    pub fn warp_barrier(&mut self, at: At) {
        let warp = at.warp as usize;
        if self.warps[warp].lanes & !at.lanes != 0 {
            let past = self.past(at);
            self.acquire(at, &past);
        } else {
            let learnt = self.learnt_by(at);
            self.acquire(at, &learnt);
            self.warps[warp].settled = self.epoch + 1;
        }
        self.epoch += 1;
    }

    pub fn block_barrier(&mut self, waited: &[At], arrived: &[At], for_all: bool) {
        for at in waited.iter().chain(arrived) {
            let halves = &self.warps[at.warp as usize].halves;
            self.halves.fenced.join(&halves.fenced);
            self.halves.seen.join(&halves.seen);
        }
        if for_all && arrived.is_empty() {
            for clock in self.threads.drain(..) {
                self.joiner.join(&mut self.common, &clock);
            }
            self.settled = self.epoch + 1;
        } else {
            let mut past = Clock::default();
            for &at in waited.iter().chain(arrived) {
                past.join(&self.past(at));
            }
            for &at in waited {
                self.acquire(at, &past);
            }
        }
        self.epoch += 1;
    }

    pub fn fence(&mut self, at: At, scope: Scope) {
        let warp = at.warp as usize;
        let mut seen = self.halves.seen.clone();
        seen.join(&self.warps[warp].halves.seen);
        self.acquire(at, &seen.block);
        if scope == Scope::Device {
            self.acquire(at, &seen.device);
        }
        let past = self.past(at);
        let fenced = &mut self.warps[warp].halves.fenced;
        fenced.block.join(&past);
        if scope == Scope::Device {
            fenced.device = fenced.block.clone();
        }
        self.epoch += 1;
    }

    /// Acquires and releases through the words of an atomic access, lane by lane. `everywhere` holds
    /// the releases that reach other blocks, and is missing for shared memory. Returns whether a
    /// new epoch must start after the access.
    pub fn synchronize(
        &mut self,
        at: At,
        access: &Access,
        mut everywhere: Option<&mut Flags>,
    ) -> bool {
        let releases = matches!(
            access.ordering,
            Ordering::Release | Ordering::AcquireRelease
        );
        let stored = match access.operation {
            Operation::Read => 0,
            Operation::Write => at.lanes,
            Operation::Atomic => at.lanes & access.stored,
        };
        let releasing = if releases || self.has_fenced(at.warp) {
            stored
        } else {
            0
        };
        if releasing == 0
            && self.flags.is_empty()
            && everywhere.as_ref().is_none_or(|flags| flags.is_empty())
        {
            return false;
        }
        for lane in each_lane(at.lanes) {
            let at = At {
                lanes: 1 << lane,
                ..at
            };
            let offset = access.offsets[lane];
            for word in offset / 4..(offset + u64::from(access.size)).div_ceil(4) {
                let word = (access.region, word);
                if access.operation != Operation::Write {
                    self.read_flag(at, access, word, everywhere.as_deref());
                }
                if releasing & at.lanes != 0 {
                    self.write_flag(at, access, releases, word, everywhere.as_deref_mut());
                }
            }
        }
        releases && releasing != 0
    }

    fn read_flag(&mut self, at: At, access: &Access, word: Word, everywhere: Option<&Flags>) {
        let near = (self.flags.get(word).clone(), Scope::Block);
        let far = everywhere.map(|flags| (flags.get(word).clone(), Scope::Device));
        for (flag, reach) in [Some(near), far].into_iter().flatten() {
            let reach = if flag.released.mentions(self.block) {
                Scope::Block
            } else {
                reach
            };
            if flag.released.is_empty() || reach > scope_of(access) {
                continue;
            }
            // NVIDIA's own last-block reduction fences only on the side that writes.
            let is_old_idiom = flag.by_fence
                && (access.operation == Operation::Atomic || access.ordering == Ordering::Volatile);
            if is_old_idiom
                || matches!(
                    access.ordering,
                    Ordering::Acquire | Ordering::AcquireRelease
                )
            {
                self.acquire(at, &flag.released);
            } else {
                let seen = self.warps[at.warp as usize].halves.seen.get_mut(reach);
                self.joiner.join(seen, &flag.released);
            }
        }
    }

    fn write_flag(
        &mut self,
        at: At,
        access: &Access,
        releases: bool,
        word: Word,
        everywhere: Option<&mut Flags>,
    ) {
        let mut released = self.halves.fenced.clone();
        released.join(&self.warps[at.warp as usize].halves.fenced);
        if releases {
            released.block.join(&self.past(at));
            released.device = released.block.clone();
        }
        let publish = |flags: &mut Flags, clock: &Clock| {
            let flag = flags.get_mut(word);
            flag.released.join(clock);
            flag.by_fence |= !releases;
        };
        match everywhere {
            Some(flags) if scope_of(access) == Scope::Device && !released.device.is_empty() => {
                publish(flags, &released.device);
                if !released.block.is(&released.device) {
                    publish(&mut self.flags, &released.block);
                }
            }
            _ => publish(&mut self.flags, &released.block),
        }
    }

    fn acquire(&mut self, at: At, clock: &Clock) {
        if clock.is_empty() {
            return;
        }
        self.threads
            .resize(self.warps.len() * WARP, Clock::default());
        for lane in each_lane(at.lanes) {
            self.joiner
                .join(&mut self.threads[at.warp as usize * WARP + lane], clock);
        }
    }

    /// What the lanes know beyond what the whole block does.
    fn learnt_by(&mut self, at: At) -> Clock {
        let mut learnt = Clock::default();
        if let Some(clocks) = self.threads.chunks(WARP).nth(at.warp as usize) {
            for lane in each_lane(at.lanes) {
                self.joiner.join(&mut learnt, &clocks[lane]);
            }
        }
        learnt
    }

    /// All that happens before the next step of any of the lanes.
    fn past(&mut self, at: At) -> Clock {
        let (block, warp, next) = (self.block, at.warp as usize, self.epoch + 1);
        let mut entries = vec![(Party::block(block), self.settled)];
        if at.lanes == Mask::MAX {
            entries.push((Party::warp(block, warp), next));
        } else {
            entries.push((Party::warp(block, warp), self.warps[warp].settled));
            entries.extend(
                each_lane(at.lanes).map(|lane| (Party::thread(block, warp * WARP + lane), next)),
            );
        }
        let mut past = self.learnt_by(at);
        past.join(&self.common);
        past.learn(&entries);
        past
    }
}

/// A volatile access names no scope, and reaches the whole device.
pub(super) fn scope_of(access: &Access) -> Scope {
    if access.ordering == Ordering::Volatile {
        Scope::Device
    } else {
        access.scope
    }
}
