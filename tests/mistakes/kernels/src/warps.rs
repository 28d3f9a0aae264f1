//! Warp operations that some lanes stay away from.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, warp};

#[kernel]
pub fn sum_inside_the_guard(a: View1<f32>, mut out: View1Mut<f32>) {
    let t = thread::thread_idx().x;
    if t < a.len() {
        out[t] = warp::sum(a[t]);
    }
}

#[kernel]
pub fn sum_before_the_guard(a: View1<f32>, mut out: View1Mut<f32>) {
    let t = thread::thread_idx().x;
    let total = warp::sum(a.get_or(t, 0.0));
    if t < a.len() {
        out[t] = total;
    }
}

#[kernel]
pub fn a_sum_in_each_branch(a: View1<f32>, mut out: View1Mut<f32>) {
    let t = thread::thread_idx().x;
    if t < a.len() {
        out[t] = warp::sum(a[t]);
    } else {
        warp::sum(1.0f32);
    }
}
