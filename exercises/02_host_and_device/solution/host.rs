use kernels::double;
use warplab_runtime::{Device, Result, Shape};

/// Each value times two, worked out on the device.
pub fn doubled(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let shape = Shape::covering(values.len(), 256);
    let mut buffer = device.upload(values)?;
    device.launch(double, shape, (&mut buffer,))?;
    buffer.download()
}
