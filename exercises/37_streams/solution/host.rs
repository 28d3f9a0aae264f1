use kernels::double;
use warplab_runtime::{Device, Result, Shape};

pub fn doubled(device: &Device, values: &[f32]) -> Result<Vec<f32>> {
    let n = values.len();
    let input = device.pinned(values)?;
    let mut output = device.pinned(&vec![0.0; n])?;

    let chunk = n.div_ceil(4);
    let mut busy = Vec::new();
    for start in (0..n).step_by(chunk) {
        let range = start..n.min(start + chunk);
        let (stream, mut buffer) = (device.stream()?, device.uninitialized(range.len())?);
        stream.upload(&input, range.clone(), &mut buffer)?;
        stream.launch(double, Shape::covering(range.len(), 256), (&mut buffer,))?;
        stream.download(&buffer, &mut output, range)?;
        busy.push((stream, buffer));
    }
    for (stream, _buffer) in &busy {
        stream.synchronize()?;
    }
    Ok(output.as_slice()?.to_vec())
}
