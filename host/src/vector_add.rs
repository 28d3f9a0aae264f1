//! `c = a + b`.

use kernels::vector_add::{float4::vector_add_float4, vector_add};

use crate::catalogue::{Blocks, Entry, Expected, Operation, Rung, Values};

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<VectorAdd> {
        name: vector_add.name(),
        idea: "one thread for each element",
        block: [256, 1, 1],
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = job.covering(job.size[0]);
            let arguments = (&job.inputs[0], &job.inputs[1], &mut job.output);
            job.stream.launch(vector_add, shape, arguments)
        },
    },
    &Rung::<VectorAdd> {
        name: vector_add_float4.name(),
        idea: "16 bytes for each load and store",
        block: [256, 1, 1],
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = job.covering(job.size[0].div_ceil(4));
            let arguments = (&job.inputs[0], &job.inputs[1], &mut job.output);
            job.stream.launch(vector_add_float4, shape, arguments)
        },
    },
];

struct VectorAdd;

impl Operation for VectorAdd {
    type Input = f32;
    type Output = f32;

    const NAME: &'static str = "vector_add";
    const SIZE: &'static str = "N";
    const DEFAULT_SIZE: &'static [usize] = &[1_000_000];
    const BENCH: &'static [(&'static [usize], Values)] = &[(&[1 << 27], Values::Any)];

    fn input_extents(size: &[usize]) -> Vec<Vec<usize>> {
        vec![size.to_vec(); 2]
    }

    fn flops(size: &[usize]) -> u64 {
        size[0] as u64
    }

    fn reference(_: &[usize], inputs: &[Vec<f32>]) -> Expected<f32> {
        // One rounding, the same on every machine.
        Expected::exactly(
            inputs[0]
                .iter()
                .zip(&inputs[1])
                .map(|(a, b)| a + b)
                .collect(),
        )
    }
}
