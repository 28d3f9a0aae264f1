//! Each pixel doubled, up to white, in place.

use kernels::brighten::brighten;
use kernels::brighten::vector::{PIXELS, brighten_vector};

use crate::catalogue::{Blocks, Entry, Expected, Operation, Rung, Start, Values};

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<Brighten> {
        name: brighten.name(),
        idea: "a 2-D launch, in place",
        block: [32, 8, 1],
        blocks: Blocks::Any(2),
        launch: |job| {
            let shape = job.covering((job.size[0], job.size[1]));
            job.stream.launch(brighten, shape, (&mut job.output,))
        },
    },
    &Rung::<Brighten> {
        name: brighten_vector.name(),
        idea: "16 pixels for each thread",
        block: [512, 1, 1],
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = job.covering(job.output.len().div_ceil(PIXELS as usize));
            job.stream
                .launch(brighten_vector, shape, (&mut job.output,))
        },
    },
];

/// The CPU version for one pixel.
pub fn doubled(&pixel: &u8) -> u8 {
    (2 * u32::from(pixel)).min(255) as u8
}

struct Brighten;

impl Operation for Brighten {
    type Input = u8;
    type Output = u8;

    const NAME: &'static str = "brighten";
    const SIZE: &'static str = "WxH";
    const DEFAULT_SIZE: &'static [usize] = &[1024, 768];
    const BENCH: &'static [(&'static [usize], Values)] = &[(&[16384; 2], Values::Any)];
    const START: Start = Start::Input;

    fn reference(_: &[usize], inputs: &[Vec<u8>]) -> Expected<u8> {
        Expected::exactly(inputs[0].iter().map(doubled).collect())
    }
}
