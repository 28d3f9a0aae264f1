use kernels::reorder;
use warplab_runtime::{Buffer, Device, Result, Shape};

pub fn reorder_columns(device: &Device, matrix: &mut Buffer<f32>, order: &Buffer<u32>) -> Result {
    let (rows, cols) = (matrix.extents()[0], matrix.extents()[1]);
    let bytes = cols * std::mem::size_of::<f32>();
    let shape = Shape::new(rows, cols.min(256)).with_shared_bytes(bytes as u32);
    device.launch(reorder, shape, (matrix, order))?;
    Ok(())
}
