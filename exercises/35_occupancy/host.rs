use kernels::sum;
use warplab_runtime::{Buffer, Device, Result, Shape};

pub fn total(device: &Device, values: &Buffer<u32>) -> Result<u32> {
    let shape = Shape::new(2, 32).with_shared_bytes(48 * 1024);
    let mut total = device.zeroed(1)?;
    device.launch(sum, shape, (values, &mut total))?;
    Ok(total.download()?[0])
}
