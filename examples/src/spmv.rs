//! `y = a * x` for a sparse `a`.

use kernels::spmv::spmv;
use warplab_runtime::{Buffer, Device, Dims, Result, Shape};

/// One row's entries, each a column and a value.
pub type Row = Vec<(u32, f32)>;

/// Compresses the rows, and multiplies them by `x`.
pub fn launch(device: &Device, block: Dims, rows: &[Row], x: &[f32]) -> Result<Buffer<f32>> {
    let (cols, values): (Vec<u32>, Vec<f32>) = rows.iter().flatten().copied().unzip();
    let mut starts = vec![0];
    for row in rows {
        starts.push(starts[starts.len() - 1] + row.len() as u32);
    }
    let (starts, cols) = (device.upload(&starts)?, device.upload(&cols)?);
    let (values, x) = (device.upload(&values)?, device.upload(x)?);
    let mut y = device.output(rows.len())?;
    let shape = Shape::covering(32 * rows.len(), block);
    device.launch(spmv, shape, (&starts, &cols, &values, &x, &mut y))?;
    Ok(y)
}

/// The same as a plain loop.
pub fn on_cpu(rows: &[Row], x: &[f32]) -> Vec<f32> {
    let dot = |row: &Row| row.iter().map(|&(col, a)| a * x[col as usize]).sum();
    rows.iter().map(dot).collect()
}
