use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let values = trial.floats(n);
    let expected: Vec<f32> = values.iter().map(|x| x / 2.0).collect();
    trial.same(&crate::host::halved(device, &values)?, &expected, n)?;
    trial.require_uploaded(&values)?;
    trial.require_a_warp_per_block(n)?;
    for launch in trial.launches() {
        let spare = (launch.shape.threads() as usize).saturating_sub(n);
        let block = Dims(launch.shape.block).count() as usize;
        trial.limit(
            "blocks with no work",
            spare / block,
            0,
            "launch the fewest blocks that cover the data",
        )?;
    }
    Ok(())
}
