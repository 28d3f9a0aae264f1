use kernels::{evaluate, TERMS};
use warplab_runtime::{Buffer, Device, Result, Shape};

pub fn polynomial(device: &Device, coefficients: &[f32; TERMS], x: &mut Buffer<f32>) -> Result {
    let shape = Shape::covering(x.len(), 256);
    device.launch(evaluate, shape, (x, &device.upload(coefficients)?))?;
    Ok(())
}
