use kernels::sum;
use warplab_runtime::{Buffer, Device, Result, Shape};

const BLOCK: u32 = 256;

pub fn total(device: &Device, values: &Buffer<u32>) -> Result<u32> {
    // Just as many blocks as fit at once. The kernel's loop does the rest.
    let blocks = device.info().multiprocessors * (2048 / BLOCK);
    let shape = Shape::new(blocks, BLOCK).with_shared_bytes(4 * BLOCK / 32);
    let mut total = device.zeroed(1)?;
    device.launch(sum, shape, (values, &mut total))?;
    Ok(total.download()?[0])
}
