use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let values = trial.whole_floats(n + 7);
    let mut sums = device.output(n)?;
    device.launch(
        kernels::window_sums,
        Shape::covering(n, kernels::BLOCK),
        (&device.upload(&values)?, &mut sums),
    )?;
    sums.check(
        &values
            .windows(8)
            .map(|window| window.iter().sum())
            .collect::<Vec<f32>>(),
    )?;
    if n < 1000 {
        return Ok(());
    }
    trial.at_most(
        "global_load_bytes",
        2 * 4 * values.len(),
        "load each block's inputs into shared memory, once",
    )
}
