//! The rungs, sizes and check of `host::matmul_bf16`.

use host::matmul_bf16::{self as matmul, Matrix, Width};
use kernels::matmul_bf16::bulk_store::matmul_bf16_bulk_store;
use kernels::matmul_bf16::clusters::matmul_bf16_clusters;
use kernels::matmul_bf16::deferred::matmul_bf16_deferred;
use kernels::matmul_bf16::fitted::matmul_bf16_fitted;
use kernels::matmul_bf16::mma::matmul_bf16_mma;
use kernels::matmul_bf16::persistent::matmul_bf16_persistent;
use kernels::matmul_bf16::specialized::matmul_bf16_specialized;
use kernels::matmul_bf16::stages::matmul_bf16_stages;
use kernels::matmul_bf16::swizzled::matmul_bf16_swizzled;
use kernels::matmul_bf16::wgmma::matmul_bf16_wgmma;
use warplab_runtime::{Device, Result, Shape, Stream, bf16};

use super::matmul::{Matmul, product_and_tolerance, sample_step};
use crate::array::Values;
use crate::entry::Entry;
use crate::job::Job;
use crate::operation::{Baseline, Expected, Operation};
use crate::rung::{Blocks, Rung};
use crate::size::count;

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<MatmulBf16> {
        name: matmul_bf16_mma.name(),
        idea: "a warp multiplies fragments on a tensor core",
        block: matmul::BLOCK,
        blocks: Blocks::Fixed,
        launch: |job| queue(job, |_, m, n| matmul::shape(m, n), matmul::launch_mma),
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_swizzled.name(),
        idea: "ldmatrix, from swizzled tiles in shared memory",
        block: matmul::BLOCK_SWIZZLED,
        blocks: Blocks::Fixed,
        launch: |job| {
            queue(
                job,
                |_, m, n| matmul::shape_swizzled(m, n),
                matmul::launch_swizzled,
            )
        },
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_stages.name(),
        idea: "copies run ahead of the products",
        block: matmul::BLOCK_SWIZZLED,
        blocks: Blocks::Fixed,
        launch: |job| {
            queue(
                job,
                |_, m, n| matmul::shape_stages(m, n),
                matmul::launch_stages,
            )
        },
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_wgmma.name(),
        idea: "tensor maps load the tiles, and wgmma reads them in place",
        block: matmul::BLOCK_WGMMA,
        blocks: Blocks::Fixed,
        launch: |job| {
            queue(
                job,
                |_, m, n| matmul::shape_wgmma(m, n),
                matmul::launch_wgmma,
            )
        },
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_specialized.name(),
        idea: "one warp produces stages, and the others consume them",
        block: matmul::BLOCK_SPECIALIZED,
        blocks: Blocks::Fixed,
        launch: |job| {
            queue(
                job,
                |_, m, n| matmul::shape_specialized(m, n),
                matmul::launch_specialized,
            )
        },
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_persistent.name(),
        idea: "a block takes tile after tile, in an order that suits the cache",
        block: matmul::BLOCK_SPECIALIZED,
        blocks: Blocks::Fixed,
        launch: |job| queue(job, matmul::shape_persistent, matmul::launch_persistent),
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_bulk_store.name(),
        idea: "the copy engine stores the results",
        block: matmul::BLOCK_SPECIALIZED,
        blocks: Blocks::Fixed,
        launch: |job| queue(job, matmul::shape_bulk_store, matmul::launch_bulk_store),
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_clusters.name(),
        idea: "two blocks share their loads by multicast",
        block: matmul::BLOCK_SPECIALIZED,
        blocks: Blocks::Fixed,
        launch: |job| queue(job, matmul::shape_clusters, matmul::launch_clusters),
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_deferred.name(),
        idea: "a tile is stored while the next one's products run",
        block: matmul::BLOCK_SPECIALIZED,
        blocks: Blocks::Fixed,
        launch: |job| queue(job, matmul::shape_clusters, matmul::launch_deferred),
    },
    &Rung::<MatmulBf16> {
        name: matmul_bf16_fitted.name(),
        idea: "narrower tiles where wide ones would waste work",
        block: matmul::BLOCK_SPECIALIZED,
        blocks: Blocks::Fixed,
        launch: |job| {
            let width = Width::fitting(&job.device, job.size[0], job.size[1]);
            queue(
                job,
                |device, m, n| matmul::shape_fitted(device, m, n, width),
                |stream, shape, a, b, c| matmul::launch_fitted(stream, shape, width, a, b, c),
            )
        },
    },
];

fn queue(
    job: &mut Job<MatmulBf16>,
    shape: impl Fn(&Device, usize, usize) -> Shape,
    launch: impl Fn(&Stream, Shape, &Matrix, &Matrix, &mut Matrix) -> Result,
) -> Result {
    let shape = job.with_chosen_grid(shape(&job.device, job.size[0], job.size[1]));
    launch(
        &job.stream,
        shape,
        &job.inputs[0],
        &job.inputs[1],
        &mut job.output,
    )
}

struct MatmulBf16;

impl Operation for MatmulBf16 {
    type Input = bf16;
    type Output = bf16;

    const NAME: &'static str = "matmul_bf16";
    const SIZE: &'static str = Matmul::SIZE;
    const DEFAULT_SIZE: &'static [usize] = &[120, 264, 104];
    const BENCH: &'static [(&'static [usize], Values)] = &[
        (&[4096; 3], Values::Any),
        (&[8192; 3], Values::Any),
        (&[4088, 4104, 4072], Values::Any),
        (&[1024; 3], Values::Any),
    ];
    const BASELINE: Baseline = Baseline::Cublas;
    const IS_LONG_SUM: bool = true;

    fn input_extents(size: &[usize]) -> Vec<Vec<usize>> {
        Matmul::input_extents(size)
    }

    fn output_extents(size: &[usize]) -> Vec<usize> {
        Matmul::output_extents(size)
    }

    fn size_of(inputs: &[Vec<usize>]) -> Vec<usize> {
        Matmul::size_of(inputs)
    }

    fn flops(size: &[usize]) -> u64 {
        Matmul::flops(size)
    }

    fn working_bytes(size: &[usize]) -> f64 {
        // The factors are widened first.
        Matmul::working_bytes(size) + 4.0 * (count(&[size[0], size[2]]) + count(&size[1..]))
    }

    fn reference(size: &[usize], inputs: &[Vec<bf16>]) -> Expected<bf16> {
        product(size, inputs, 1)
    }

    fn sampled_reference(size: &[usize], inputs: &[Vec<bf16>]) -> Expected<bf16> {
        product(size, inputs, sample_step(Self::flops(size)))
    }
}

fn product(size: &[usize], inputs: &[Vec<bf16>], step: usize) -> Expected<bf16> {
    let (a, b) = (matmul::widened(&inputs[0]), matmul::widened(&inputs[1]));
    let (product, in_f32) = product_and_tolerance(size, &a, &b, step);
    // A tensor core cuts its sums toward zero, which loses up to twice what rounding does.
    Expected::rounded(product, move |index| 2.0 * in_f32(index))
}
