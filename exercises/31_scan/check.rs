use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let mut values: Vec<u32> = trial
        .integers(n, 1000)
        .iter()
        .map(|value| value + 1)
        .collect();
    let mut sums = device.output(n)?;
    let warps = n.div_ceil(32);
    device.launch(
        kernels::scan,
        Shape::new(1, 32 * warps),
        (&device.upload(&values)?, &mut sums),
    )?;
    for i in 1..n {
        values[i] += values[i - 1];
    }
    sums.check(&values)?;
    if n < 1000 {
        return Ok(());
    }
    // Three reads in each of ten rounds. A loop over the elements takes 32 for each warp, or more.
    let advice = "double the distance in each round, and do not walk along the elements";
    trial.at_most("global_load_requests", 30 * warps, advice)?;
    trial.at_most("shared_load_requests", 31 * warps, advice)
}
