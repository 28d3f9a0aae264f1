//! How often each byte occurs.

use kernels::histogram::BINS;
use kernels::histogram::atomic::histogram_atomic;
use kernels::histogram::lane_bins::histogram_lane_bins;
use kernels::histogram::shared_bins::histogram_shared_bins;
use kernels::histogram::vector::{GROUP, histogram_vector};

use crate::catalogue::{Baseline, Blocks, Entry, Expected, Operation, Rung, Values};

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<Histogram> {
        name: histogram_atomic.name(),
        idea: "a global atomic add for each byte",
        block: [256, 1, 1],
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = job.covering(job.size[0]);
            job.stream.zero(&mut job.output)?;
            job.stream
                .launch(histogram_atomic, shape, (&job.inputs[0], &mut job.output))
        },
    },
    &Rung::<Histogram> {
        name: histogram_shared_bins.name(),
        idea: "bins for each block, in shared memory",
        block: [BINS, 1, 1],
        blocks: Blocks::Fixed,
        launch: |job| {
            let shape = job.striding(job.size[0]);
            job.stream.zero(&mut job.output)?;
            job.stream.launch(
                histogram_shared_bins,
                shape,
                (&job.inputs[0], &mut job.output),
            )
        },
    },
    &Rung::<Histogram> {
        name: histogram_vector.name(),
        idea: "16 bytes for each load",
        block: [BINS, 1, 1],
        blocks: Blocks::Fixed,
        launch: |job| {
            let shape = job.striding(job.size[0].div_ceil(GROUP as usize));
            job.stream.zero(&mut job.output)?;
            job.stream
                .launch(histogram_vector, shape, (&job.inputs[0], &mut job.output))
        },
    },
    &Rung::<Histogram> {
        name: histogram_lane_bins.name(),
        idea: "bins for each lane, free of bank conflicts",
        block: [1024, 1, 1],
        blocks: Blocks::Warps,
        launch: |job| {
            let shape = job.striding(job.size[0].div_ceil(GROUP as usize));
            job.stream.zero(&mut job.output)?;
            job.stream.launch(
                histogram_lane_bins,
                shape,
                (&job.inputs[0], &mut job.output),
            )
        },
    },
];

struct Histogram;

impl Operation for Histogram {
    type Input = u8;
    type Output = u32;

    const NAME: &'static str = "histogram";
    const SIZE: &'static str = "N";
    const DEFAULT_SIZE: &'static [usize] = &[100_000];
    const BENCH: &'static [(&'static [usize], Values)] =
        &[(&[1 << 28], Values::Any), (&[1 << 28], Values::AllEqual)];
    const BASELINE: Baseline = Baseline::Cub;

    fn input_extents(size: &[usize]) -> Vec<Vec<usize>> {
        vec![size.to_vec()]
    }

    fn output_extents(_: &[usize]) -> Vec<usize> {
        vec![256]
    }

    fn reference(_: &[usize], inputs: &[Vec<u8>]) -> Expected<u32> {
        let mut counts = vec![0; 256];
        for &byte in &inputs[0] {
            counts[usize::from(byte)] += 1;
        }
        Expected::exactly(counts)
    }
}
