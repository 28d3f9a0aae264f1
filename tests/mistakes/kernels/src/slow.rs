//! Kernels that are right, but slow.

use cuda_std::{kernel, thread};
use warplab_device::{View1Mut, View2, View2Mut, shared};

#[inline(always)]
fn transpose(a: View2<f32>, mut out: View2Mut<f32>, mut tile: View2Mut<f32>) {
    let (tx, ty) = (thread::thread_idx().x, thread::thread_idx().y);
    tile[(ty, tx)] = a[(ty, tx)];
    thread::sync_threads();
    out[(ty, tx)] = tile[(tx, ty)];
}

#[kernel]
pub fn transpose_unpadded(a: View2<f32>, out: View2Mut<f32>) {
    transpose(a, out, shared![f32; 32, 32]);
}

#[kernel]
pub fn transpose_padded(a: View2<f32>, out: View2Mut<f32>) {
    transpose(a, out, shared![f32; 32, 33]);
}

/// Runs of `run` threads take turns between two outputs.
#[kernel]
pub fn take_turns(mut even: View1Mut<u32>, mut odd: View1Mut<u32>, run: u32) {
    let t = thread::thread_idx().x;
    if (t / run) & 1 == 0 {
        even[t] += t;
    } else {
        odd[t] *= 3;
    }
}
