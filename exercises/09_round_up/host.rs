use kernels::halve;
use warplab_runtime::{Device, Result, Shape};

const BLOCK: usize = 256;

pub fn halved(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let n = values.len();
    let input = device.upload(values)?;
    let mut halves = device.output(n)?;
    let shape = Shape::new(n / BLOCK, BLOCK);
    device.launch(halve, shape, (&input, &mut halves))?;
    halves.download()
}
