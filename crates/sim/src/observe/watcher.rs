//! Hands each event of a launch to the checks, the counters and the trace.

use std::ops::Range;

use super::counters::Tally;
use super::dtypes::Dtypes;
use super::pattern::Pattern;
use super::race::Races;
use super::trace::Recorder;
use super::usage::Census;
use super::{Access, At, Observer, Ordering, Scene, Scope, unwritten};
use crate::registers::Mask;
use crate::{BufferUse, Kind, Operation, Report, Severity, Space};

#[derive(Default)]
struct Warp {
    /// The lanes that have neither touched global or shared memory nor faulted.
    idle: Mask,
}

/// A resident block.
#[derive(Default)]
struct Block {
    number: u64,
    warps: Vec<Warp>,
}

/// The instructions that first read and first wrote a region.
#[derive(Clone, Copy, Default)]
struct FirstUse {
    read: Option<u32>,
    written: Option<u32>,
}

pub(crate) struct Watcher<'a> {
    scene: Scene<'a>,
    /// False if only a trace is wanted.
    checks: bool,
    blocks: Vec<Block>,
    /// Two for each instruction, since an asynchronous copy both reads and writes.
    patterns: Vec<[Option<Box<Pattern>>; 2]>,
    first_uses: Vec<FirstUse>,
    has_fault: bool,
    dtypes: Dtypes,
    tally: Tally,
    census: Option<Census>,
    races: Races,
    recorder: Option<Recorder<'a>>,
}

impl<'a> Watcher<'a> {
    pub fn new(scene: Scene<'a>) -> Self {
        Self {
            checks: !scene.options.no_check,
            blocks: Vec::new(),
            patterns: scene.sites.iter().map(|_| [None, None]).collect(),
            first_uses: vec![FirstUse::default(); scene.regions.len()],
            has_fault: false,
            dtypes: Dtypes::new(&scene),
            tally: Tally::new(&scene),
            census: (scene.options.usage && !scene.options.no_check).then(|| Census::new(&scene)),
            races: Races::new(&scene),
            recorder: scene
                .options
                .trace
                .as_ref()
                .map(|request| Recorder::new(&scene, request)),
            scene,
        }
    }

    #[inline]
    fn check_global_or_shared(&mut self, at: At, pc: u32, access: &Access) {
        let (scene, index) = (&self.scene, access.region);
        let region = &scene.regions[index];
        let is_store = access.operation == Operation::Write;
        let pattern = self.patterns[at.pc as usize][usize::from(is_store)].get_or_insert_default();
        pattern.fit(at.lanes, access, region.space);
        self.tally.request(pc, region, access, pattern);
        self.races.accessed(scene, at, pc, access, pattern);
    }

    fn add_findings(&self, report: &mut Report) {
        let scene = &self.scene;
        // These can stop whole warps or blocks, whose gaps would look like those of a small grid.
        let was_cut_off = report.findings.iter().any(|finding| {
            let stops_many = matches!(
                finding.kind,
                Kind::StepLimit
                    | Kind::WarpMask
                    | Kind::BarrierDivergence
                    | Kind::Panic
                    | Kind::StackOverflow
            );
            stops_many && finding.severity == Severity::Error
        });
        let threads_stopped = self.has_fault
            || report
                .findings
                .iter()
                .any(|finding| finding.severity == Severity::Error);
        report.findings.extend(self.dtypes.findings(scene));
        report.findings.extend(self.races.findings(scene));
        if !was_cut_off {
            report
                .findings
                .extend(
                    self.first_uses
                        .iter()
                        .enumerate()
                        .filter_map(|(region, first)| {
                            unwritten::finding(
                                scene,
                                &self.races,
                                region,
                                first.written.map(|pc| scene.location(pc)),
                                threads_stopped,
                            )
                        }),
                );
        }
        report.findings.sort_by_key(|finding| finding.severity);
    }
}

impl Observer for Watcher<'_> {
    fn block_started(&mut self, slot: usize, index: [u32; 3]) {
        let scene = &self.scene;
        if self.blocks.len() <= slot {
            self.blocks.resize_with(slot + 1, Block::default);
        }
        let block = &mut self.blocks[slot];
        block.number = scene.block_number(index);
        block
            .warps
            .resize_with(scene.warps_in_block(), Warp::default);
        for (number, warp) in block.warps.iter_mut().enumerate() {
            warp.idle = scene.lanes_in_warp(number);
        }
        self.races.block_started(scene, slot, block.number);
        if let Some(recorder) = &mut self.recorder {
            recorder.block_started(scene, slot, index);
        }
        if let Some(census) = &mut self.census {
            census.block_started(scene, slot, index);
        }
    }

    fn block_ended(&mut self, slot: usize) {
        let idle = self.blocks[slot].warps.iter().map(|warp| warp.idle);
        self.tally.block_ended(
            self.scene.threads_in_block(),
            idle.clone().map(Mask::count_ones).sum(),
        );
        if let Some(recorder) = &mut self.recorder {
            recorder.block_ended(&self.scene, slot, idle);
        }
    }

    #[inline]
    fn running(&mut self, at: At, end: u32) {
        self.tally.running(&self.scene, at, end);
        if let Some(recorder) = &mut self.recorder {
            recorder.running(&self.scene, at, end);
        }
        if let Some(census) = &mut self.census {
            census.running(&self.scene, at, end);
        }
    }

    #[inline]
    fn branched(&mut self, at: At, taken: Mask) {
        self.tally.branched(self.scene.user_pc(at), at.lanes, taken);
    }

    fn accessed(&mut self, at: At, access: Access) {
        if at.lanes == 0 {
            return;
        }
        let pc = self.scene.user_pc(at);
        let space = self.scene.regions[access.region].space;
        if let Some(recorder) = &mut self.recorder {
            recorder.accessed(&self.scene, at, &access);
        }
        if let Some(census) = &mut self.census {
            census.accessed(&self.scene, at, &access);
        }
        if matches!(space, Space::Global | Space::Shared) {
            self.blocks[at.slot].warps[at.warp as usize].idle &= !at.lanes;
            self.dtypes
                .accessed(&self.scene, at, self.blocks[at.slot].number, &access);
            if self.checks {
                self.check_global_or_shared(at, pc, &access);
            }
        } else {
            self.tally.private_access(pc, at.lanes, space, &access);
        }
        let first = &mut self.first_uses[access.region];
        if access.operation != Operation::Write {
            first.read.get_or_insert(pc);
        }
        if access.operation != Operation::Read {
            first.written.get_or_insert(pc);
        }
    }

    fn allocated(&mut self, region: usize, bytes: Range<u64>) {
        self.races.allocated(region, bytes);
    }

    fn copy_started(&mut self, at: At, access: Access) {
        if self.checks {
            let pattern = self.patterns[at.pc as usize][1].get_or_insert_default();
            pattern.fit(at.lanes, &access, Space::Shared);
            let pc = self.scene.user_pc(at);
            self.races
                .copy_started(&self.scene, at, pc, &access, pattern);
        }
    }

    fn copies_committed(&mut self, at: At) {
        self.races.copies_committed(at);
    }

    fn copies_awaited(&mut self, at: At, groups: u32) {
        self.races.copies_awaited(&self.scene, at, groups);
    }

    fn fenced(&mut self, at: At, ordering: Ordering, scope: Scope) {
        self.races.fenced(at, ordering, scope);
    }

    fn warp_synchronized(&mut self, at: At) {
        self.races.warp_synchronized(at);
    }

    fn arrived(&mut self, at: At, barrier: usize) {
        self.races.arrived(at, barrier);
    }

    fn block_synchronized(&mut self, barrier: usize, waited: &[At], arrived: &[At], for_all: bool) {
        if let Some(at) = waited.first().or(arrived.first()) {
            self.races.barrier_opened(at.slot, barrier, waited, for_all);
        }
        for &at in waited.iter().chain(arrived) {
            self.tally.barrier(self.scene.user_pc(at));
            if let Some(recorder) = &mut self.recorder {
                recorder.barrier(&self.scene, at);
            }
        }
    }

    fn stranded(&mut self, at: At, reason: crate::Stop, pc: Option<u32>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.stopped(&self.scene, at, reason, pc);
        }
    }

    fn exited(&mut self, at: At, faulted: bool) {
        if faulted {
            self.blocks[at.slot].warps[at.warp as usize].idle &= !at.lanes;
        }
        self.has_fault |= faulted;
        if let Some(recorder) = &mut self.recorder {
            recorder.exited(&self.scene, at, faulted);
        }
    }

    fn finish(self, report: &mut Report) {
        let scene = &self.scene;
        report.buffer_use = vec![BufferUse::default(); scene.launch.buffers.len()];
        for (region, first) in scene.regions.iter().zip(&self.first_uses) {
            if let Some(buffer) = region.buffer {
                let [read, written] =
                    [first.read, first.written].map(|pc| pc.map(|pc| scene.location(pc).clone()));
                report.buffer_use[buffer] = BufferUse { read, written };
            }
        }
        if self.checks {
            self.add_findings(report);
            self.tally.finish(scene, report);
        }
        report.usage = self.census.map(|census| census.finish(scene));
        report.trace = self.recorder.map(|recorder| recorder.finish(scene));
    }
}
