use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let bytes = trial.bytes(n);
    let mut bins = device.zeroed(256)?;
    device.launch(
        kernels::histogram,
        Shape::new(8, 256),
        (&device.upload(&bytes)?, &mut bins),
    )?;
    let mut expected = [0; 256];
    bytes.iter().for_each(|&byte| expected[byte as usize] += 1);
    bins.check(&expected)?;
    if n < 20_000 {
        return Ok(());
    }
    trial.at_most("global_atomics", n / 8, "count in shared memory first")?;
    trial.at_most(
        "global_load_requests",
        n / 8,
        "share the bytes among all the threads",
    )
}
