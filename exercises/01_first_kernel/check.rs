use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let (a, b) = (trial.floats(n), trial.floats(n));
    let mut c = device.output(n)?;
    let arguments = (&device.upload(&a)?, &device.upload(&b)?, &mut c);
    device.launch(kernels::add, Shape::new(1, n), arguments)?;
    c.check(&a.iter().zip(&b).map(|(a, b)| a + b).collect::<Vec<_>>())?;
    Ok(())
}
