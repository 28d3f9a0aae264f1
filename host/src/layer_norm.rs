//! Gives each row of a matrix the mean 0 and the variance 1, and then scales and shifts each column.
//!
//! The kernels take the blocks and the shapes of [`softmax`](crate::softmax)'s.

pub use kernels::layer_norm::EPSILON;
use kernels::layer_norm::block::layer_norm_block;
use kernels::layer_norm::naive::layer_norm_naive;
use kernels::layer_norm::registers::{
    LOADS, is_held_in_fours, layer_norm_registers, layer_norm_registers_ragged,
};
use kernels::layer_norm::welford::layer_norm_welford;
use warplab_runtime::{Buffer, Device, Dims, Result, Shape, Stream};

use crate::matmul::Matrix;
pub use crate::softmax::{BLOCK, shape, shape_block};

/// `x`, and the weight and the bias of each column.
pub type Inputs<'a> = [&'a Buffer<f32>; 3];

pub fn run(
    device: &Device,
    x: &[f32],
    weight: &[f32],
    bias: &[f32],
    rows: usize,
) -> Result<Vec<f32>> {
    let cols = weight.len();
    let x = device.upload(x)?.shaped([rows, cols])?;
    let (weight, bias) = (device.upload(weight)?, device.upload(bias)?.shaped(cols)?);
    let mut y = device.output([rows, cols])?;
    let stream = device.stream()?;
    launch_naive(&stream, shape(rows, BLOCK), [&x, &weight, &bias], &mut y)?;
    stream.synchronize()?;
    y.download()
}

pub fn launch_naive(
    stream: &Stream,
    shape: Shape,
    [x, weight, bias]: Inputs,
    y: &mut Matrix,
) -> Result {
    stream.launch(layer_norm_naive, shape, (x, weight, bias, y))
}

/// In `f64`, whose rounding is far smaller than the kernels'.
pub fn on_cpu(x: &[f32], weight: &[f32], bias: &[f32]) -> Vec<f64> {
    let mut y = Vec::with_capacity(x.len());
    for row in x.chunks(weight.len().max(1)) {
        let (mean, deviation) = mean_and_deviation(row);
        for ((&value, &weight), &bias) in row.iter().zip(weight).zip(bias) {
            y.push((f64::from(value) - mean) / deviation * f64::from(weight) + f64::from(bias));
        }
    }
    y
}

pub fn mean_and_deviation(row: &[f32]) -> (f64, f64) {
    let (values, count) = (row.iter().map(|&value| f64::from(value)), row.len() as f64);
    let mean = values.clone().sum::<f64>() / count;
    let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    (mean, (variance + f64::from(EPSILON)).sqrt())
}

// The faster kernels, which take `shape_block`.

pub fn launch_block(
    stream: &Stream,
    shape: Shape,
    [x, weight, bias]: Inputs,
    y: &mut Matrix,
) -> Result {
    stream.launch(layer_norm_block, shape, (x, weight, bias, y))
}

pub fn launch_welford(
    stream: &Stream,
    shape: Shape,
    [x, weight, bias]: Inputs,
    y: &mut Matrix,
) -> Result {
    stream.launch(layer_norm_welford, shape, (x, weight, bias, y))
}

/// The fewest whole warps whose registers hold a row, or else the largest block.
pub fn block_holding(cols: usize) -> Dims {
    crate::softmax::block_with_loads(LOADS, cols)
}

/// It is right with any block, and fastest with [`block_holding`].
pub fn launch_registers(
    stream: &Stream,
    shape: Shape,
    [x, weight, bias]: Inputs,
    y: &mut Matrix,
) -> Result {
    let cols = x.extents().last().map_or(0, |&cols| cols as u32);
    let kernel = match is_held_in_fours(cols, shape.block[0]) {
        true => layer_norm_registers,
        false => layer_norm_registers_ragged,
    };
    stream.launch(kernel, shape, (x, weight, bias, y))
}
