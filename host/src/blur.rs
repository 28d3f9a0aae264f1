//! A box blur, with the edges averaged over the pixels that exist.

use kernels::blur::{RADIUS, blur};

use crate::catalogue::{Blocks, Entry, Expected, Operation, Rung, Values};

pub const RUNGS: &[&dyn Entry] = &[&Rung::<Blur> {
    name: blur.name(),
    idea: "each thread reads its neighbours",
    block: [16, 16, 1],
    blocks: Blocks::Any(2),
    launch: |job| {
        let shape = job.covering((job.size[0], job.size[1]));
        job.stream
            .launch(blur, shape, (&job.inputs[0], &mut job.output))
    },
}];

struct Blur;

impl Operation for Blur {
    type Input = u8;
    type Output = u8;

    const NAME: &'static str = "blur";
    const SIZE: &'static str = "WxH";
    const DEFAULT_SIZE: &'static [usize] = &[320, 200];
    const BENCH: &'static [(&'static [usize], Values)] = &[(&[8192; 2], Values::Any)];

    fn reference(size: &[usize], inputs: &[Vec<u8>]) -> Expected<u8> {
        let rows: Vec<&[u8]> = inputs[0].chunks(size[0].max(1)).collect();
        let around = |centre: usize, len: usize| {
            centre.saturating_sub(RADIUS as usize)..len.min(centre + RADIUS as usize + 1)
        };
        let mut blurred = Vec::with_capacity(inputs[0].len());
        for y in 0..rows.len() {
            let band = &rows[around(y, rows.len())];
            for x in 0..size[0] {
                let columns = around(x, size[0]);
                let pixels = band.iter().flat_map(|row| &row[columns.clone()]);
                let sum: usize = pixels.map(|&pixel| usize::from(pixel)).sum();
                blurred.push((sum / (band.len() * columns.len())) as u8);
            }
        }
        Expected::exactly(blurred)
    }
}
