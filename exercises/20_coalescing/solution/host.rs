use kernels::add_matrices;
use warplab_runtime::{Buffer, Device, Result, Shape};

pub fn add(device: &Device, a: &Buffer<f32>, b: &Buffer<f32>, c: &mut Buffer<f32>) -> Result {
    let (rows, cols) = (c.extents()[0], c.extents()[1]);
    let shape = Shape::covering((cols, rows), (32, 8));
    device.launch(add_matrices, shape, (a, b, c))?;
    Ok(())
}
