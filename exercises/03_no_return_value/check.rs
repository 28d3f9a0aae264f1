use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let values = trial.floats(n);
    let mut squares = device.output(n)?;
    device.launch(
        kernels::square,
        Shape::new(1, n),
        (&device.upload(&values)?, &mut squares),
    )?;
    squares.check(&values.iter().map(|x| x * x).collect::<Vec<_>>())?;
    Ok(())
}
