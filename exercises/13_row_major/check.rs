use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [width, height] = trial.size();
    let image = trial.bytes(width * height);
    let mut mirrored = device.output([height, width])?;
    let arguments = (
        &device.upload(&image)?,
        &mut mirrored,
        width as u32,
        height as u32,
    );
    device.launch(
        kernels::mirror,
        Shape::covering((width, height), (16, 8)),
        arguments,
    )?;
    let rows = image
        .chunks(width)
        .flat_map(|row| row.iter().rev().copied());
    mirrored.check(&rows.collect::<Vec<_>>())?;
    Ok(())
}
