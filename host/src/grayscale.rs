//! An RGB image's brightness, by the weights of ITU-R BT.601.

use kernels::grayscale::grayscale;
use kernels::grayscale::vector::{PIXELS, grayscale_vector};

use crate::catalogue::{Blocks, Entry, Expected, Operation, Rung, Values};

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<Grayscale> {
        name: grayscale.name(),
        idea: "one thread for each pixel",
        block: [16, 16, 1],
        blocks: Blocks::Any(2),
        launch: |job| {
            let shape = job.covering((job.size[0], job.size[1]));
            job.stream
                .launch(grayscale, shape, (&job.inputs[0], &mut job.output))
        },
    },
    &Rung::<Grayscale> {
        name: grayscale_vector.name(),
        idea: "16 pixels for each thread",
        block: [512, 1, 1],
        blocks: Blocks::Any(1),
        launch: |job| {
            let shape = job.covering(job.output.len().div_ceil(PIXELS as usize));
            job.stream
                .launch(grayscale_vector, shape, (&job.inputs[0], &mut job.output))
        },
    },
];

struct Grayscale;

impl Operation for Grayscale {
    type Input = [u8; 3];
    type Output = u8;

    const NAME: &'static str = "grayscale";
    const SIZE: &'static str = "WxH";
    const DEFAULT_SIZE: &'static [usize] = &[62, 76];
    const BENCH: &'static [(&'static [usize], Values)] = &[(&[16384; 2], Values::Any)];

    fn reference(_: &[usize], inputs: &[Vec<[u8; 3]>]) -> Expected<u8> {
        let brightness = |pixel: &[u8; 3]| {
            let [red, green, blue] = pixel.map(u32::from);
            let thousandths = 299 * red + 587 * green + 114 * blue;
            (thousandths / 1000 + u32::from(thousandths % 1000 >= 500)) as u8
        };
        Expected::exactly(inputs[0].iter().map(brightness).collect())
    }
}
