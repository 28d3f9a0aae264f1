use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let bytes = trial.bytes(n);
    let mut bins = device.zeroed(256)?;
    device.launch(
        kernels::histogram,
        Shape::covering(n, 256),
        (&device.upload(&bytes)?, &mut bins),
    )?;
    let mut expected = [0; 256];
    bytes.iter().for_each(|&byte| expected[byte as usize] += 1);
    bins.check(&expected)?;
    Ok(())
}
