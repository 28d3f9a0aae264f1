use kernels::sum;
use warplab_runtime::{Buffer, Device, Result, Shape};

pub fn total(device: &Device, values: &Buffer<u32>) -> Result<u32> {
    // A thread for each value. Each SM takes a new block whenever one ends.
    let shape = Shape::covering(values.len(), 512).with_shared_bytes(4 * 16);
    let mut total = device.zeroed(1)?;
    device.launch(sum, shape, (values, &mut total))?;
    Ok(total.download()?[0])
}
