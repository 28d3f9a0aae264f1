use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [width, height, depth] = trial.size();
    let cells = trial.floats(width * height * depth);
    let mut change = device.output([depth, height, width])?;
    let shape = Shape::covering((width, height, depth), (8, 4, 2));
    let arguments = (
        &device.upload(&cells)?,
        &mut change,
        width as u32,
        height as u32,
        depth as u32,
    );
    device.launch(kernels::rise, shape, arguments)?;
    let below = std::iter::repeat(&0.0).take(width * height).chain(&cells);
    change.check(
        &cells
            .iter()
            .zip(below)
            .map(|(cell, below)| cell - below)
            .collect::<Vec<_>>(),
    )?;
    Ok(())
}
