//! `y = a * x + y`, for any instance of the kernel.

use kernels::axpy::{AxpyKernel, axpy};
use warplab_device::Float;
use warplab_runtime::{Device, Dims, Instance, Outcome, Result, Shape, compare};

/// Launches the kernel and checks it exactly, so no product may need rounding.
pub fn run<T: Float + compare::Number, const ITEMS: u32>(
    device: &Device,
    block: Dims,
    a: T,
    x: &[T],
    y: &[T],
) -> Result<Outcome>
where
    AxpyKernel<T, ITEMS>: Instance,
{
    let (input, mut out) = (device.upload(x)?, device.upload(y)?);
    let shape = Shape::covering(y.len().div_ceil(ITEMS as usize), block);
    let outcome = device.launch(axpy::<T, ITEMS>(), shape, (a, &input, &mut out))?;

    out.check(&Vec::from_iter(x.iter().zip(y).map(|(&x, &y)| a * x + y)))?;
    Ok(outcome)
}
