//! `out = a * x + y`.

use kernels::saxpy::saxpy;
use warplab_runtime::{Buffer, Device, Dims, Outcome, Result, Shape};

/// Gives the result, still on the device, and what the launch did.
pub fn launch(
    device: &Device,
    block: impl Into<Dims>,
    a: f32,
    x: &[f32],
    y: &[f32],
) -> Result<(Buffer<f32>, Outcome)> {
    let (x, y) = (device.upload(x)?, device.upload(y)?);
    let mut out = device.output(x.len())?;
    let shape = Shape::covering(x.len(), block);
    let outcome = device.launch(saxpy, shape, (a, &x, &y, &mut out))?;
    Ok((out, outcome))
}

/// The same as a plain loop.
pub fn on_cpu(a: f32, x: &[f32], y: &[f32]) -> Vec<f32> {
    x.iter().zip(y).map(|(x, y)| a * x + y).collect()
}
