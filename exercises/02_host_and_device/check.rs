use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let values = trial.floats(n);
    let expected: Vec<f32> = values.iter().map(|x| x + x).collect();
    trial.same(&crate::host::doubled(device, &values)?, &expected, n)?;
    trial.require_uploaded(&values)
}
