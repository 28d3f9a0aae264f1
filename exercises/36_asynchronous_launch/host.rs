use kernels::double;
use warplab_runtime::{Device, Result, Shape};

pub fn doubled(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let n = values.len();
    let input = device.pinned(values)?;
    let mut output = device.pinned(&vec![0.0; n])?;
    let mut buffer = device.uninitialized(n)?;
    let (copies, compute) = (device.stream()?, device.stream()?);

    copies.upload(&input, 0..n, &mut buffer)?;
    compute.launch(double, Shape::covering(n, 256), (&mut buffer,))?;
    compute.download(&buffer, &mut output, 0..n)?;
    Ok(output.as_slice()?.to_vec())
}
