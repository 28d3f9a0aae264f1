use kernels::negate;
use warplab_runtime::{Device, Result, Shape};

/// The number of values is a multiple of 256.
pub fn negated(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let n = values.len();
    let mut buffer = device.upload(values)?;
    // The largest block that is allowed and divides the length.
    let mut block = Shape::MAX_THREADS as usize;
    while !n.is_multiple_of(block) {
        block /= 2;
    }
    device.launch(negate, Shape::new(n / block, block), (&mut buffer,))?;
    buffer.download()
}
