use cuda_std::{kernel, thread};
use warplab_device::{dynamic_shared, View1, View2Mut};

/// Column `col` gets what was in column `order[col]`. Each block does one row.
#[kernel]
pub fn reorder(mut matrix: View2Mut<f32>, order: View1<u32>) {
    let mut copy = dynamic_shared::<f32>();
    let row = thread::block_idx().x;
    let own_columns =
        (thread::thread_idx().x..matrix.cols()).step_by(thread::block_dim().x as usize);
    for col in own_columns.clone() {
        copy[col] = matrix[(row, col)];
    }
    // Nobody may overwrite the row, or read the copy, before all of it is copied.
    thread::sync_threads();
    for col in own_columns {
        matrix[(row, col)] = copy[order[col]];
    }
}
