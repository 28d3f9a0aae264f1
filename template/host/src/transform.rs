//! Points times a matrix, for each type that the kernel lists in its `instances`.

use kernels::glam::{Mat2, Vec2};
use kernels::transform::{TransformKernel, transform};
use warplab_device::Float;
use warplab_runtime::{Buffer, Device, Dims, Instance, Result, Shape};

/// Gives the result, still on the device.
pub fn launch<T: Float>(
    device: &Device,
    block: impl Into<Dims>,
    matrix: Mat2,
    points: &[[T; 2]],
) -> Result<Buffer<[T; 2]>>
where
    TransformKernel<T>: Instance,
{
    let (points, mut out) = (device.upload(points)?, device.output(points.len())?);
    let shape = Shape::covering(points.len(), block);
    device.launch(transform::<T>(), shape, (matrix, &points, &mut out))?;
    Ok(out)
}

/// The same as a plain loop.
pub fn on_cpu<T: Float>(matrix: Mat2, points: &[[T; 2]]) -> Vec<[T; 2]> {
    let moved = |point: &[T; 2]| matrix * Vec2::from(point.map(T::to_f32));
    let stored = |point: Vec2| point.to_array().map(T::from_f32);
    points.iter().map(moved).map(stored).collect()
}
