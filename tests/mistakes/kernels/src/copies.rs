//! An asynchronous copy, with its wait in the right place or the wrong one.

use cuda_std::{kernel, thread};
use warplab_device::{View1Mut, View2, copy, shared};

#[inline(always)]
fn first_row<const COMMITS_FIRST: bool>(a: View2<f32>, mut out: View1Mut<f32>) {
    let mut tile = shared![f32; 4, 32];
    copy::tile(a, (0, 0), tile.tile_mut((0, 0), 4, 32).unwrap(), 32);
    if COMMITS_FIRST {
        copy::commit();
    }
    copy::wait::<0>();
    thread::sync_threads();
    let t = thread::thread_idx().x;
    out[t] = tile[(0, t)];
}

#[kernel(compute = 80)]
pub fn wait_with_no_commit(a: View2<f32>, out: View1Mut<f32>) {
    first_row::<false>(a, out);
}

#[kernel(compute = 80)]
pub fn commit_and_wait(a: View2<f32>, out: View1Mut<f32>) {
    first_row::<true>(a, out);
}
