//! `y = a * x` for a sparse `a` in compressed rows. One warp has one row, so that neighbouring lanes
//! read neighbouring entries.

use cuda_std::{kernel, thread};
use warplab_device::warp;

/// Row `r` has the entries `starts[r]..starts[r + 1]`. The block must be a whole number of warps.
#[kernel]
pub fn spmv(starts: &[u32], cols: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let row = (thread::index_1d() / warp::SIZE) as usize;
    // All lanes of a warp leave together, so none is missing from the sum below.
    if row >= y.len() {
        return;
    }
    let mut sum = 0.0;
    let mut entry = (starts[row] + warp::lane()) as usize;
    while entry < starts[row + 1] as usize {
        sum += values[entry] * x[cols[entry] as usize];
        entry += warp::SIZE as usize;
    }
    let sum = warp::sum(sum);
    if warp::lane() == 0 {
        y[row] = sum;
    }
}
