use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [width, height] = trial.size();
    let rgb = trial.bytes(3 * width * height);
    let mut gray = device.output([height, width])?;
    let shape = Shape::covering((width, height), (16, 16));
    device.launch(kernels::to_gray, shape, (&device.upload(&rgb)?, &mut gray))?;
    let luma = |pixel: &[u8]| {
        let weighted = pixel
            .iter()
            .zip([299, 587, 114])
            .map(|(&channel, weight)| channel as u32 * weight);
        ((weighted.sum::<u32>() + 500) / 1000) as u8
    };
    gray.check(&rgb.chunks(3).map(luma).collect::<Vec<_>>())?;
    Ok(())
}
