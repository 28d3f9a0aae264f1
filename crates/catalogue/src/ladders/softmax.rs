//! The rungs, sizes and check of `host::softmax`.

use host::softmax;
use kernels::softmax::block::softmax_block;
use kernels::softmax::naive::softmax_naive;
use kernels::softmax::online::softmax_online;
use kernels::softmax::registers::softmax_registers;
use warplab_runtime::{Dims, Shape};

use crate::array::Values;
use crate::entry::Entry;
use crate::job::Job;
use crate::operation::{Expected, Operation, UNIT_ROUNDOFF};
use crate::rung::{Blocks, Rung};
use crate::size::count;

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<Softmax> {
        name: softmax_naive.name(),
        idea: "one thread for each row",
        block: softmax::BLOCK,
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = job.shape(|block| softmax::shape(job.size[0], block));
            softmax::launch_naive(&job.stream, shape, &job.inputs[0], &mut job.output)
        },
    },
    &Rung::<Softmax> {
        name: softmax_block.name(),
        idea: "a block for each row, so that its loads coalesce",
        block: softmax::BLOCK,
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = block_for_each_row(job);
            softmax::launch_block(&job.stream, shape, &job.inputs[0], &mut job.output)
        },
    },
    &Rung::<Softmax> {
        name: softmax_online.name(),
        idea: "the maximum and the sum in one pass",
        block: softmax::BLOCK,
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = block_for_each_row(job);
            softmax::launch_online(&job.stream, shape, &job.inputs[0], &mut job.output)
        },
    },
    &Rung::<Softmax> {
        name: softmax_registers.name(),
        idea: "the row stays in registers, after 16-byte loads",
        block: softmax::BLOCK,
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = block_holding_each_row(job, softmax::block_holding);
            softmax::launch_registers(&job.stream, shape, &job.inputs[0], &mut job.output)
        },
    },
];

pub(super) fn block_for_each_row<O: Operation>(job: &Job<O>) -> Shape {
    job.with_chosen_grid(softmax::shape_block(job.size[0], job.block))
}

/// The default block stands for the one that fits the rows.
pub(super) fn block_holding_each_row<O: Operation>(
    job: &Job<O>,
    holding: fn(usize) -> Dims,
) -> Shape {
    let mut shape = block_for_each_row(job);
    if shape.block == softmax::BLOCK {
        shape.block = holding(job.size[1]).0;
    }
    shape
}

pub(super) struct Softmax;

impl Operation for Softmax {
    type Input = f32;
    type Output = f32;

    const NAME: &'static str = "softmax";
    const SIZE: &'static str = "ROWSxCOLS";
    const DEFAULT_SIZE: &'static [usize] = &[37, 1000];
    const BENCH: &'static [(&'static [usize], Values)] = &[(&[16_384, 4096], Values::Any)];

    fn output_extents(size: &[usize]) -> Vec<usize> {
        size.to_vec()
    }

    fn size_of(inputs: &[Vec<usize>]) -> Vec<usize> {
        inputs[0].clone()
    }

    fn working_bytes(size: &[usize]) -> f64 {
        // The result and its tolerance, in `f64`.
        16.0 * count(size)
    }

    fn reference(size: &[usize], inputs: &[Vec<f32>]) -> Expected<f32> {
        let result = softmax::on_cpu(&inputs[0], size[1]);
        // The exponent is at most `-ln(y)` in size, and its rounding is a relative error of the weight.
        // The sum rounds once for each column, and an online one is also rescaled as often.
        let tolerance = |&y: &f64| match y > 0.0 {
            true => 4.0 * (size[1] as f64 + 4.0 - y.ln()) * UNIT_ROUNDOFF * y,
            false => 0.0,
        };
        let tolerances = Vec::from_iter(result.iter().map(tolerance));
        Expected::within(result, move |index| tolerances[index])
    }
}
