use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n, rounds] = trial.size();
    let mut values = trial.integers(n, 1000);
    let mut buffer = device.upload(&values)?;
    device.launch(
        kernels::mix,
        Shape::new(1, 256),
        (&mut buffer, rounds as u32),
    )?;
    for _ in 0..rounds {
        let neighbours = values.iter().cycle().skip(1);
        values = values
            .iter()
            .zip(neighbours)
            .map(|(own, next)| own + next)
            .collect();
    }
    buffer.check(&values)?;
    Ok(())
}
