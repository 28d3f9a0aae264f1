//! The sum of all values.

use kernels::sum::atomic::sum_atomic;
use kernels::sum::grid_stride::{LOADS, sum_grid_stride};
use kernels::sum::no_divergence::sum_no_divergence;
use kernels::sum::shuffle::sum_shuffle;
use kernels::sum::tree::{THREADS, sum_tree};

use crate::catalogue::{Baseline, Blocks, Entry, Expected, Operation, Rung, UNIT_ROUNDOFF, Values};

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<Sum> {
        name: sum_atomic.name(),
        idea: "an atomic add for each value",
        block: [256, 1, 1],
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = job.covering(job.size[0]);
            job.stream.zero(&mut job.output)?;
            job.stream
                .launch(sum_atomic, shape, (&job.inputs[0], &mut job.output))
        },
    },
    &Rung::<Sum> {
        name: sum_tree.name(),
        idea: "a tree in shared memory",
        block: [THREADS, 1, 1],
        blocks: Blocks::Fixed,
        launch: |job| {
            let shape = job.covering(job.size[0]);
            job.stream.zero(&mut job.output)?;
            job.stream
                .launch(sum_tree, shape, (&job.inputs[0], &mut job.output))
        },
    },
    &Rung::<Sum> {
        name: sum_no_divergence.name(),
        idea: "the working threads stay side by side",
        block: [THREADS, 1, 1],
        blocks: Blocks::Fixed,
        launch: |job| {
            let shape = job.covering(job.size[0]);
            job.stream.zero(&mut job.output)?;
            job.stream
                .launch(sum_no_divergence, shape, (&job.inputs[0], &mut job.output))
        },
    },
    &Rung::<Sum> {
        name: sum_shuffle.name(),
        idea: "a warp adds in registers",
        block: [THREADS, 1, 1],
        blocks: Blocks::Warps,
        launch: |job| {
            let shape = job.covering(job.size[0]);
            job.stream.zero(&mut job.output)?;
            job.stream
                .launch(sum_shuffle, shape, (&job.inputs[0], &mut job.output))
        },
    },
    &Rung::<Sum> {
        name: sum_grid_stride.name(),
        idea: "many values for each thread, 16 bytes at a time",
        block: [512, 1, 1],
        blocks: Blocks::Warps,
        launch: |job| {
            let shape = job.striding(job.size[0].div_ceil(4 * LOADS as usize));
            job.stream.zero(&mut job.output)?;
            job.stream
                .launch(sum_grid_stride, shape, (&job.inputs[0], &mut job.output))
        },
    },
];

struct Sum;

impl Operation for Sum {
    type Input = f32;
    type Output = f32;

    const NAME: &'static str = "sum";
    const SIZE: &'static str = "N";
    const DEFAULT_SIZE: &'static [usize] = &[50_000];
    const BENCH: &'static [(&'static [usize], Values)] = &[(&[1 << 27], Values::Any)];
    const BASELINE: Baseline = Baseline::Cub;
    const IS_LONG_SUM: bool = true;

    fn input_extents(size: &[usize]) -> Vec<Vec<usize>> {
        vec![size.to_vec()]
    }

    fn output_extents(_: &[usize]) -> Vec<usize> {
        vec![1]
    }

    fn flops(size: &[usize]) -> u64 {
        size[0] as u64
    }

    fn reference(size: &[usize], inputs: &[Vec<f32>]) -> Expected<f32> {
        let (mut total, mut magnitude) = (0.0, 0.0);
        for &value in &inputs[0] {
            total += f64::from(value);
            magnitude += f64::from(value.abs());
        }
        // In whatever order, n roundings, each of a partial sum that is at most the magnitude.
        let tolerance = size[0] as f64 * UNIT_ROUNDOFF * magnitude;
        Expected::within(vec![total], move |_| tolerance)
    }
}
