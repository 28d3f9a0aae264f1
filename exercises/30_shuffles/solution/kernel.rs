use cuda_std::{kernel, thread};
use warplab_device::{warp, View1, View1Mut};

const BLOCK: u32 = 256;

/// Adds all the values to `total[0]`. Blocks of `BLOCK` threads cover `values`.
#[kernel]
pub fn sum(values: View1<u32>, mut total: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    let i = thread::block_idx().x * BLOCK + t;
    let mut value = values.get_or(i, 0);
    let mut distance = 16;
    while distance > 0 {
        value += warp::shuffle_down(value, distance);
        distance /= 2;
    }
    if warp::lane() == 0 {
        total.atomic(0).add(value);
    }
}
