//! Each pixel doubled, up to white, in place.

use kernels::brighten::brighten;

use crate::catalogue::{Blocks, Entry, Expected, Operation, Rung, Start};

pub const RUNGS: &[&dyn Entry] = &[&Rung::<Brighten> {
    name: brighten.name(),
    idea: "a 2-D launch, in place",
    block: [32, 8, 1],
    blocks: Blocks::Any(2),
    launch: |job| {
        let shape = job.covering((job.size[0], job.size[1]));
        job.stream.launch(brighten, shape, (&mut job.output,))
    },
}];

struct Brighten;

impl Operation for Brighten {
    type Input = u8;
    type Output = u8;

    const SIZE: &'static str = "WxH";
    const DEFAULT_SIZE: &'static [usize] = &[1024, 768];
    const START: Start = Start::Input;

    fn reference(_: &[usize], inputs: &[Vec<u8>]) -> Expected<u8> {
        let doubled = |&pixel: &u8| (2 * u32::from(pixel)).min(255) as u8;
        Expected::exactly(inputs[0].iter().map(doubled).collect())
    }
}
