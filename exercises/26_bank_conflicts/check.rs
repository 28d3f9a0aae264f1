use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [cols, rows] = trial.size();
    let values = trial.floats(rows * cols);
    let input = device.upload(&values)?.shaped([rows, cols])?;
    let mut output = device.output([cols, rows])?;
    device.launch(
        kernels::transpose,
        Shape::covering((cols, rows), (32, 32)),
        (&input, &mut output),
    )?;
    let columns = (0..cols).flat_map(|col| values.chunks(cols).map(move |row| row[col]));
    output.check(&columns.collect::<Vec<_>>())?;
    if rows.min(cols) < 64 {
        return Ok(());
    }
    let advice = "lay the tile out so that both its rows and its columns cross all the banks";
    trial.at_most("shared_load_conflicts", 0, advice)?;
    trial.at_most("shared_store_conflicts", 0, advice)?;
    let (sectors, advice) = (
        rows * cols / 8 * 3 / 2,
        "keep the tile, so that both sides are coalesced",
    );
    trial.at_most("global_load_sectors", sectors, advice)?;
    trial.at_most("global_store_sectors", sectors, advice)
}
