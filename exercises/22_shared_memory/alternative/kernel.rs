use cuda_std::{kernel, thread};
use warplab_device::{shared, View1, View1Mut};

pub const BLOCK: u32 = 128;
pub const WINDOW: u32 = 8;

/// `sums[i]` is the sum of `values[i..i + WINDOW]`. Blocks of `BLOCK` threads cover `sums`.
#[kernel]
pub fn window_sums(values: View1<f32>, mut sums: View1Mut<f32>) {
    let t = thread::thread_idx().x;
    let i = thread::block_idx().x * BLOCK + t;
    // The tile has no halo: the last few threads of a block go to global memory instead.
    let mut tile = shared![f32; BLOCK];
    if i < values.len() {
        tile[t] = values[i];
    }
    thread::sync_threads();
    if i < sums.len() {
        let value = |offset: u32| {
            if t + offset < BLOCK {
                tile[t + offset]
            } else {
                values[i + offset]
            }
        };
        sums[i] = (0..WINDOW).map(value).sum();
    }
}
