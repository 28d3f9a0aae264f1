//! The softmax of each row of a matrix.

use kernels::softmax::block::softmax_block;
use kernels::softmax::naive::softmax_naive;
use kernels::softmax::online::softmax_online;
use kernels::softmax::registers::{LOADS, softmax_registers};
use warplab_runtime::{Device, Dims, Result, Shape, Stream};

use crate::matmul::Matrix;

pub const BLOCK: [u32; 3] = [256, 1, 1];

pub fn run(device: &Device, x: &[f32], rows: usize, cols: usize) -> Result<Vec<f32>> {
    let x = device.upload(x)?.shaped([rows, cols])?;
    let mut y = device.output([rows, cols])?;
    let stream = device.stream()?;
    launch_naive(&stream, shape(rows, BLOCK), &x, &mut y)?;
    stream.synchronize()?;
    y.download()
}

/// A thread for each row.
pub fn shape(rows: usize, block: impl Into<Dims>) -> Shape {
    Shape::covering(rows, block)
}

pub fn launch_naive(stream: &Stream, shape: Shape, x: &Matrix, y: &mut Matrix) -> Result {
    stream.launch(softmax_naive, shape, (x, y))
}

/// In `f64`, whose rounding is far smaller than the kernels'.
pub fn on_cpu(x: &[f32], cols: usize) -> Vec<f64> {
    let mut y = Vec::from_iter(x.iter().map(|&value| f64::from(value)));
    y.chunks_mut(cols.max(1)).for_each(of_row);
    y
}

pub fn of_row(row: &mut [f64]) {
    let max = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    row.iter_mut()
        .for_each(|value| *value = (*value - max).exp());
    let sum: f64 = row.iter().sum();
    row.iter_mut().for_each(|value| *value /= sum);
}

// The faster kernels.

/// A block for each row. All the faster kernels take this shape.
pub fn shape_block(rows: usize, block: impl Into<Dims>) -> Shape {
    Shape::new(rows.max(1), block)
}

pub fn launch_block(stream: &Stream, shape: Shape, x: &Matrix, y: &mut Matrix) -> Result {
    stream.launch(softmax_block, shape, (x, y))
}

pub fn launch_online(stream: &Stream, shape: Shape, x: &Matrix, y: &mut Matrix) -> Result {
    stream.launch(softmax_online, shape, (x, y))
}

/// The fewest whole warps whose registers hold a row, or else the largest block.
pub fn block_holding(cols: usize) -> Dims {
    block_with_loads(LOADS, cols)
}

pub(crate) fn block_with_loads(loads: usize, cols: usize) -> Dims {
    (32 * cols.div_ceil(32 * 4 * loads).clamp(1, 32)).into()
}

/// It is right with any block, and fastest with [`block_holding`].
pub fn launch_registers(stream: &Stream, shape: Shape, x: &Matrix, y: &mut Matrix) -> Result {
    stream.launch(softmax_registers, shape, (x, y))
}
