use kernels::double;
use warplab_runtime::{Device, Result, Shape};

/// Each value times two, worked out on the device.
pub fn doubled(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let shape = Shape::covering(values.len(), 256);
    // Allocating and copying are two steps, so a buffer can be filled again later.
    let mut buffer = device.uninitialized(values.len())?;
    buffer.upload(values)?;
    device.launch(double, shape, (&mut buffer,))?;
    buffer.download()
}
