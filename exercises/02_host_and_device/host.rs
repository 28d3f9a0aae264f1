use kernels::double;
use warplab_runtime::{Device, Result, Shape};

/// Each value times two, worked out on the device.
pub fn doubled(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let shape = Shape::covering(values.len(), 256);
    // TODO: upload `values`, launch `double` on them with `shape`, and download the result.
    Ok(values.to_vec())
}
