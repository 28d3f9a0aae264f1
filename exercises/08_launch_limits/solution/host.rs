use kernels::negate;
use warplab_runtime::{Device, Result, Shape};

/// The number of values is a multiple of 256.
pub fn negated(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let n = values.len();
    let mut buffer = device.upload(values)?;
    device.launch(negate, Shape::new(n / 256, 256), (&mut buffer,))?;
    buffer.download()
}
