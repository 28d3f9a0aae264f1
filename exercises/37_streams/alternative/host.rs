use kernels::double;
use warplab_runtime::{Device, Result, Shape};

pub fn doubled(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let n = values.len();
    let input = device.pinned(values)?;
    let mut output = device.pinned(&vec![0.0; n])?;

    // A stream for each stage, and events that hand each chunk of one buffer down the line.
    let (uploads, compute, downloads) = (device.stream()?, device.stream()?, device.stream()?);
    let (buffer, chunk) = (device.uninitialized(n)?, n.div_ceil(8));
    for start in (0..n).step_by(chunk) {
        let range = start..n.min(start + chunk);
        let mut part = buffer.part(range.clone())?;
        uploads.upload(&input, range.clone(), &mut part)?;
        compute.wait(&uploads.record()?)?;
        compute.launch(double, Shape::covering(range.len(), 256), (&mut part,))?;
        downloads.wait(&compute.record()?)?;
        downloads.download(&part, &mut output, range)?;
    }
    downloads.synchronize()?;
    Ok(output.as_slice()?.to_vec())
}
