use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let [a, b, c] = [(); 3].map(|()| trial.integers(n, 20));
    let mut middle = device.output(n)?;
    let arguments = (
        &device.upload(&a)?,
        &device.upload(&b)?,
        &device.upload(&c)?,
        &mut middle,
    );
    device.launch(kernels::median, Shape::new(1, n), arguments)?;
    let median = |i: usize| {
        let mut three = [a[i], b[i], c[i]];
        three.sort();
        three[1]
    };
    middle.check(&(0..n).map(median).collect::<Vec<_>>())?;
    Ok(())
}
