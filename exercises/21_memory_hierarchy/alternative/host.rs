use kernels::deviate;
use warplab_runtime::{Device, Result, Shape};

/// The square of each value's distance from `mean`.
pub fn deviations(device: &Device, values: &[f32], mean: f32) -> Result<Vec<f32>> {
    let shape = Shape::covering(values.len(), 256);
    let mut buffer = device.upload(values)?;
    device.launch(deviate, shape, (&mut buffer, mean))?;
    buffer.download()
}
