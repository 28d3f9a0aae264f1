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
    let warps = 8 * n.div_ceil(256);
    let advice = "sum each warp with shuffles";
    trial.at_most("barriers", 2 * warps, advice)?;
    trial.at_most("global_atomics", warps, advice)?;
    trial.at_most("shared_atomics", warps, advice)?;
    trial.at_most("global_load_requests", 2 * warps, advice)?;
    trial.at_most("shared_load_requests", 2 * warps, advice)
}
