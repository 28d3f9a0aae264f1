use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let samples = trial.floats(n);
    let [low, high] = [-1.0, 1.0].map(|sign| sign * (10 + trial.below(50)) as f32 / 100.0);
    let mut buffer = device.upload(&samples)?;
    device.launch(kernels::clip, Shape::new(1, n), (&mut buffer, low, high))?;
    buffer.check(
        &samples
            .iter()
            .map(|x| x.clamp(low, high))
            .collect::<Vec<_>>(),
    )?;
    Ok(())
}
