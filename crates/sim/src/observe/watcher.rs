//! Hands each event of a launch to the checks, the counters and the trace.

use super::{Access, At, Observer, Scene, Scope};
use crate::Report;
use crate::registers::Mask;

pub(crate) struct Watcher<'a> {
    scene: Scene<'a>,
}

impl<'a> Watcher<'a> {
    pub fn new(scene: Scene<'a>) -> Self {
        Self { scene }
    }
}

impl Observer for Watcher<'_> {
    fn block_started(&mut self, _: usize, _: [u32; 3]) {}
    fn block_ended(&mut self, _: usize) {}
    fn running(&mut self, _: At, _: u32) {}
    fn branched(&mut self, _: At, _: Mask) {}
    fn accessed(&mut self, _: At, _: Access) {}
    fn frame_opened(&mut self, _: At, _: std::ops::Range<u64>) {}
    fn fenced(&mut self, _: At, _: Scope) {}
    fn warp_synchronized(&mut self, _: At) {}
    fn block_synchronized(&mut self, _: &[At], _: &[At]) {}
    fn exited(&mut self, _: At, _: bool) {}
    fn finish(self, report: &mut Report) {
        report.buffer_use = vec![Default::default(); self.scene.launch.buffers.len()];
    }
}
