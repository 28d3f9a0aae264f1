use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let values = trial.floats(n);
    let mut steps = device.output(n - 1)?;
    device.launch(
        kernels::differences,
        Shape::covering(n - 1, 256),
        (&device.upload(&values)?, &mut steps),
    )?;
    steps.check(
        &values
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .collect::<Vec<_>>(),
    )?;
    Ok(())
}
