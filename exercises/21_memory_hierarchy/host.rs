use kernels::{shift, square};
use warplab_runtime::{Device, Result, Shape};

/// The square of each value's distance from `mean`.
pub fn deviations(device: &Device, values: &[f32], mean: f32) -> Result<Vec<f32>> {
    let shape = Shape::covering(values.len(), 256);
    let input = device.upload(values)?;
    let mut shifted = device.output(values.len())?;
    let mut squares = device.output(values.len())?;
    device.launch(shift, shape, (&input, mean, &mut shifted))?;
    device.launch(square, shape, (&shifted, &mut squares))?;
    squares.download()
}
