//! Kernels that panic.

use cuda_std::kernel;
use warplab_device::{View1, View1Mut};

use crate::global_x;

#[kernel]
pub fn two_panics(a: View1<i32>, mut out: View1Mut<i32>) {
    let value = a[global_x()];
    assert!(value >= 0, "the input must not be negative");
    if value == 0 {
        panic!("a zero has no inverse");
    }
    out[global_x()] = 100 / value;
}

#[kernel]
pub fn look_up(table: &[u32], keys: View1<u32>, mut out: View1Mut<u32>) {
    let key = keys[global_x()] as usize;
    out[global_x()] = table[key];
}
