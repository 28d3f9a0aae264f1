use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let (values, rounds) = (trial.floats(n), 100 + trial.below(8));
    let mut buffer = device.upload(&values)?;
    device.launch(
        kernels::treat,
        Shape::covering(n, 256),
        (&mut buffer, rounds),
    )?;
    let mut expected: Vec<f64> = values.iter().map(|&value| value.into()).collect();
    for _ in 0..rounds {
        expected
            .iter_mut()
            .step_by(2)
            .for_each(|value| *value = *value * 1.01 + 0.01);
        expected
            .iter_mut()
            .skip(1)
            .step_by(2)
            .for_each(|value| *value = (*value - 0.02) * 0.99);
    }
    // Each round's few roundings are under 1e-6, and later rounds at most triple them.
    buffer.check_within(&expected, |_| 3e-6 * rounds as f64)?;

    let counters = trial
        .counter("warp_instructions")
        .zip(trial.counter("lane_instructions"));
    let Some((warps, lanes)) = counters.filter(|_| n >= 4096) else {
        return Ok(());
    };
    let idle = 100 - 100 * lanes / (32 * warps);
    trial.limit(
        "percent of lanes idle",
        idle,
        20,
        "give each warp elements of one kind",
    )?;
    trial.at_most(
        "flops",
        3 * rounds as usize * n,
        "compute only the path that an element needs",
    )
}
