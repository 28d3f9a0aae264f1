use kernels::add;
use warplab_runtime::{Buffer, Device, Result, Shape};

pub fn launch_add(
    device: &Device,
    a: &Buffer<f32>,
    b: &Buffer<f32>,
    c: &mut Buffer<f32>,
) -> Result {
    let shape = Shape::new(device.info().multiprocessors, 256);
    device.launch(add, shape, (a, b, c))?;
    Ok(())
}
