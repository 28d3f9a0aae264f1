use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let (values, factor) = (trial.floats(n), 2.0 + trial.floats(1)[0] / 2.0);
    let expected: Vec<f32> = values.iter().map(|x| x * factor).collect();
    for shape in [Shape::new(2, 64), Shape::new(3, 64)] {
        let mut buffer = device.upload(&values)?;
        device.launch(kernels::scale, shape, (&mut buffer, factor))?;
        buffer.check(&expected)?;
    }
    trial.at_most(
        "global_store_requests",
        n / 4 + 16,
        "share the elements among all the threads",
    )
}
