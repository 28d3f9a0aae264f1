use kernels::{evaluate, COEFFICIENTS, TERMS};
use warplab_runtime::{Buffer, Device, Result, Shape};

pub fn polynomial(device: &Device, coefficients: &[f32; TERMS], x: &mut Buffer<f32>) -> Result {
    let shape = Shape::covering(x.len(), 256);
    device.set_constant(&COEFFICIENTS, coefficients)?;
    device.launch(evaluate, shape, (x,))?;
    Ok(())
}
