use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let values: Vec<u32> = trial
        .integers(n, 1000)
        .iter()
        .map(|value| value + 1)
        .collect();
    let mut total = device.zeroed(1)?;
    device.launch(
        kernels::sum,
        Shape::covering(n, 256),
        (&device.upload(&values)?, &mut total),
    )?;
    total.check(&[values.iter().sum()])?;
    let blocks = n.div_ceil(256);
    trial.at_most(
        "global_atomics",
        blocks,
        "add up each block before its one atomic",
    )?;
    trial.at_most(
        "shared_atomics",
        8 * blocks,
        "add in pairs: shared atomics on one address queue too",
    )?;
    let advice = "add in pairs, and not one value after another";
    trial.at_most("global_load_requests", 16 * blocks, advice)?;
    trial.at_most("shared_load_requests", 160 * blocks, advice)
}
