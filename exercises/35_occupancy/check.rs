use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [n] = trial.size();
    let values = trial.integers(n, 1000);
    let total = crate::host::total(device, &device.upload(&values)?)?;
    trial.same(&[total], &[values.iter().sum()], 1)?;
    let launches = trial.launches();
    trial.require(
        !launches.is_empty(),
        "the sum must be computed by a kernel, not on the host",
    )?;
    let multiprocessors = device.info().multiprocessors as usize;
    if n < 2048 * multiprocessors {
        return Ok(());
    }

    let Launch {
        shape,
        shared_bytes,
        ..
    } = launches[0];
    let warps = (Dims(shape.block).count() as usize).div_ceil(32);
    let allowed = [
        (
            64 / warps,
            "choose a block whose warps fill the 64 slots better",
        ),
        (
            Dims(shape.grid).count() as usize / multiprocessors,
            "launch more blocks",
        ),
        (32, "use larger blocks: an SM holds only 32"),
        (
            (228 << 10) / shared_bytes.max(1),
            "ask for less shared memory",
        ),
    ];
    let (blocks, advice) = allowed
        .into_iter()
        .min_by_key(|&(blocks, _)| blocks)
        .unwrap();
    trial.limit("empty warp slots on an SM", 64 - blocks * warps, 16, advice)
}
