use kernels::invert;
use warplab_runtime::{Device, Result, Shape};

pub fn inverted(device: &Device, pixels: &[u8], width: usize, height: usize) -> Result<Vec<u8>> {
    let image = device.upload(pixels)?.shaped([height, width])?;
    let mut negative = device.output([height, width])?;
    // The blocks may stay flat, if the grid has a row of them for each row of the image.
    let shape = Shape::new((width.div_ceil(128), height), 128);
    device.launch(invert, shape, (&image, &mut negative))?;
    negative.download()
}
