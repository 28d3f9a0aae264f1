use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [blocks, threads] = trial.size();
    device.launch(kernels::introduce, Shape::new(blocks, threads), ())?;
    let Some(printed) = trial.printed() else {
        return Ok(());
    };
    for block in 0..blocks {
        for thread in 0..threads {
            let line = format!("block {block}, thread {thread}");
            let is_there = printed.lines().any(|printed| printed.trim() == line);
            trial.require(is_there, &format!("no thread printed `{line}`"))?;
        }
    }
    trial.require(
        printed.lines().count() == blocks * threads,
        "each thread must print just one line",
    )
}
