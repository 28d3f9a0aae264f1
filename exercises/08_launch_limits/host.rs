use kernels::negate;
use warplab_runtime::{Device, Result, Shape};

/// The number of values is a multiple of 256.
pub fn negated(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let n = values.len();
    let mut buffer = device.upload(values)?;
    let _ = device.launch(negate, Shape::new(1, n), (&mut buffer,));
    buffer.download()
}
