use kernels::{add_earlier, scan_blocks, BLOCK};
use warplab_runtime::{Buffer, Device, Result, Shape};

/// Replaces each value with the sum of all values up to it.
pub fn scan(device: &Device, values: &mut Buffer<u32>) -> Result {
    let shape = Shape::covering(values.len(), BLOCK);
    let blocks = shape.grid[0] as usize;
    let mut totals = device.output(blocks)?;
    device.launch(scan_blocks, shape, (&mut *values, &mut totals))?;
    if blocks > 1 {
        scan(device, &mut totals)?;
        device.launch(add_earlier, shape, (values, &totals))?;
    }
    Ok(())
}
