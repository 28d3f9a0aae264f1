use kernels::invert;
use warplab_runtime::{Device, Result, Shape};

pub fn inverted(device: &Device, pixels: &[u8], width: usize, height: usize) -> Result<Vec<u8>> {
    let image = device.upload(pixels)?.shaped([height, width])?;
    let mut negative = device.output([height, width])?;
    let shape = Shape::covering(width * height, 256);
    device.launch(invert, shape, (&image, &mut negative))?;
    negative.download()
}
