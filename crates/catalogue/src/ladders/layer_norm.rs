//! The rungs, sizes and check of `host::layer_norm`.

use host::layer_norm::{self, Inputs};
use host::matmul::Matrix;
use kernels::layer_norm::block::layer_norm_block;
use kernels::layer_norm::naive::layer_norm_naive;
use kernels::layer_norm::registers::layer_norm_registers;
use kernels::layer_norm::welford::layer_norm_welford;
use warplab_runtime::{Result, Shape, Stream};

use super::softmax::{Softmax, block_for_each_row, block_holding_each_row};
use crate::array::Values;
use crate::entry::Entry;
use crate::job::Job;
use crate::operation::{Expected, Operation, UNIT_ROUNDOFF};
use crate::rung::{Blocks, Rung};

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<LayerNorm> {
        name: layer_norm_naive.name(),
        idea: "one thread for each row",
        block: layer_norm::BLOCK,
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = job.shape(|block| layer_norm::shape(job.size[0], block));
            queue(job, shape, layer_norm::launch_naive)
        },
    },
    &Rung::<LayerNorm> {
        name: layer_norm_block.name(),
        idea: "a block for each row, so that its loads coalesce",
        block: layer_norm::BLOCK,
        blocks: Blocks::Any(1),
        launch: |job| queue(job, block_for_each_row(job), layer_norm::launch_block),
    },
    &Rung::<LayerNorm> {
        name: layer_norm_welford.name(),
        idea: "the mean and the variance in one pass",
        block: layer_norm::BLOCK,
        blocks: Blocks::Any(1),
        launch: |job| queue(job, block_for_each_row(job), layer_norm::launch_welford),
    },
    &Rung::<LayerNorm> {
        name: layer_norm_registers.name(),
        idea: "the row stays in registers, after 16-byte loads",
        block: layer_norm::BLOCK,
        blocks: Blocks::Any(1),
        launch: |job| {
            queue(
                job,
                block_holding_each_row(job, layer_norm::block_holding),
                layer_norm::launch_registers,
            )
        },
    },
];

fn queue(
    job: &mut Job<LayerNorm>,
    shape: Shape,
    launch: fn(&Stream, Shape, Inputs, &mut Matrix) -> Result,
) -> Result {
    let inputs = [0, 1, 2].map(|index| &job.inputs[index]);
    launch(&job.stream, shape, inputs, &mut job.output)
}

struct LayerNorm;

impl Operation for LayerNorm {
    type Input = f32;
    type Output = f32;

    const NAME: &'static str = "layer_norm";
    const SIZE: &'static str = Softmax::SIZE;
    const DEFAULT_SIZE: &'static [usize] = Softmax::DEFAULT_SIZE;
    const BENCH: &'static [(&'static [usize], Values)] = Softmax::BENCH;

    fn input_extents(size: &[usize]) -> Vec<Vec<usize>> {
        vec![size.to_vec(), vec![size[1]], vec![size[1]]]
    }

    fn output_extents(size: &[usize]) -> Vec<usize> {
        Softmax::output_extents(size)
    }

    fn size_of(inputs: &[Vec<usize>]) -> Vec<usize> {
        Softmax::size_of(inputs)
    }

    fn working_bytes(size: &[usize]) -> f64 {
        Softmax::working_bytes(size)
    }

    fn reference(size: &[usize], inputs: &[Vec<f32>]) -> Expected<f32> {
        let (x, weight, bias) = (&inputs[0], &inputs[1], &inputs[2]);
        let mut tolerances = Vec::with_capacity(x.len());
        for row in x.chunks(size[1].max(1)) {
            let (mean, deviation) = layer_norm::mean_and_deviation(row);
            // The mean rounds once for each column, at the size of the values. That error counts in
            // deviations: once by itself, and once through the variance, which scales the result.
            let roundings = (row.len() + 8) as f64 * UNIT_ROUNDOFF;
            let error = roundings * (1.0 + mean.abs() / deviation);
            for ((&value, weight), bias) in row.iter().zip(weight).zip(bias) {
                let normalized = (f64::from(value) - mean).abs() / deviation;
                let scaled = error * (1.0 + normalized) * f64::from(weight.abs());
                tolerances.push(scaled + UNIT_ROUNDOFF * f64::from(bias.abs()));
            }
        }
        Expected::within(layer_norm::on_cpu(x, weight, bias), move |index| {
            tolerances[index]
        })
    }
}
