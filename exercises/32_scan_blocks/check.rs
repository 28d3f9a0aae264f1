use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let mut values: Vec<u32> = trial
        .integers(n, 1000)
        .iter()
        .map(|value| value + 1)
        .collect();
    let mut buffer = device.upload(&values)?;
    crate::host::scan(device, &mut buffer)?;
    for i in 1..n {
        values[i] += values[i - 1];
    }
    buffer.check(&values)?;
    trial.require_stored(4 * n)
}
