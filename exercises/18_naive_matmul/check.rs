use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [m, n, k] = trial.size();
    let (a, b) = (trial.whole_floats(m * k), trial.whole_floats(k * n));
    let mut c = device.output([m, n])?;
    let arguments = (
        &device.upload(&a)?.shaped([m, k])?,
        &device.upload(&b)?.shaped([k, n])?,
        &mut c,
    );
    device.launch(
        kernels::matmul,
        Shape::covering((n, m), (16, 16)),
        arguments,
    )?;
    let mut expected = Vec::new();
    for row in a.chunks(k) {
        expected.extend((0..n).map(|col| {
            row.iter()
                .zip(b.chunks(n))
                .map(|(a, b)| a * b[col])
                .sum::<f32>()
        }));
    }
    c.check(&expected)?;
    Ok(())
}
