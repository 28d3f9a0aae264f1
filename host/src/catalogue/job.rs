//! What a rung's launch has to work with.

use std::any::Any;

use warplab_runtime::{Buffer, Device, Dims, Result, Shape, Stream};

use super::Operation;

/// What one multiprocessor of the largest GPUs holds.
const RESIDENT_THREADS: u32 = 2048;

/// An operation's buffers on a device.
pub struct Job<O: Operation> {
    pub size: Vec<usize>,
    pub inputs: Vec<Buffer<O::Input>>,
    pub output: Buffer<O::Output>,
    pub scratch: Scratch,
    pub device: Device,
    pub stream: Stream,
    pub(super) block: Dims,
    pub(super) grid: Option<Dims>,
    pub(super) idle_threads: Option<u64>,
}

/// What a rung sets up at its first launch and keeps, so that later ones time the kernels alone.
#[derive(Default)]
pub struct Scratch(Option<Box<dyn Any>>);

impl Scratch {
    pub fn get_or_make<T: Any>(&mut self, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
        let kept = match self.0.take() {
            Some(kept) => kept,
            None => Box::new(make()?),
        };
        let kept = self.0.insert(kept).downcast_mut();
        Ok(kept.expect("a rung keeps one type of scratch"))
    }
}

impl<O: Operation> Job<O> {
    /// A launch with a thread for each of `threads`, unless the user chose the grid.
    pub fn covering(&mut self, threads: impl Into<Dims>) -> Shape {
        let threads = threads.into();
        let shape = match self.grid {
            Some(grid) => Shape::new(grid, self.block),
            None => Shape::covering(threads, self.block),
        };
        let working =
            |axis: usize| threads.0[axis].min(shape.grid[axis].saturating_mul(shape.block[axis]));
        let idle = shape
            .threads()
            .saturating_sub(Dims([0, 1, 2].map(working)).count());
        self.idle_threads.get_or_insert(idle);
        shape
    }

    /// A launch with a block for each `tile` of `elements`, unless the user chose the grid.
    pub fn tiling(&self, elements: impl Into<Dims>, tile: impl Into<Dims>) -> Shape {
        let tiles = Dims(Shape::covering(elements, tile).grid);
        Shape::new(self.grid.unwrap_or(tiles), self.block)
    }

    /// For a kernel that strides: like `covering`, but with no more threads than the device holds
    /// at once.
    pub fn striding(&mut self, threads: usize) -> Shape {
        let resident = self.device.info().multiprocessors * RESIDENT_THREADS;
        self.covering(threads.min(resident as usize))
    }
}
