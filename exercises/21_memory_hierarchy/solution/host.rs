use kernels::shift_and_square;
use warplab_runtime::{Device, Result, Shape};

/// The square of each value's distance from `mean`.
pub fn deviations(device: &Device, values: &[f32], mean: f32) -> Result<Vec<f32>> {
    let shape = Shape::covering(values.len(), 256);
    let input = device.upload(values)?;
    let mut squares = device.output(values.len())?;
    device.launch(shift_and_square, shape, (&input, mean, &mut squares))?;
    squares.download()
}
