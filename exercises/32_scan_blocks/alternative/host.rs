use kernels::{add_earlier, scan_blocks, BLOCK};
use warplab_runtime::{Buffer, Device, Result, Shape};

/// Replaces each value with the sum of all values up to it.
pub fn scan(device: &Device, values: &mut Buffer<u32>) -> Result {
    let shape = Shape::covering(values.len(), BLOCK);
    let blocks = shape.grid[0] as usize;
    let mut totals = device.output(blocks)?;
    device.launch(scan_blocks, shape, (&mut *values, &mut totals))?;
    // The totals are few, so the host can scan them, at the price of two copies.
    let mut sums: Vec<u32> = totals.download()?;
    for i in 1..sums.len() {
        sums[i] += sums[i - 1];
    }
    totals.upload(&sums)?;
    device.launch(add_earlier, shape, (values, &totals))?;
    Ok(())
}
