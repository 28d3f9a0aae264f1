#![no_std]

mod arithmetic;

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use cuda_std::atomic::{intrinsics, AtomicF32};
use cuda_std::prelude::*;
use cuda_std::{warp, GpuFloat};

#[kernel]
pub fn overflow(input: &[u64], out: &mut [u64]) {
    let wide = |low: usize| u128::from(input[low]) | u128::from(input[low + 1]) << 64;
    arithmetic::overflow(wide(0), wide(2), out);
}

#[kernel]
pub fn atomics(input: &[u64], out: &mut [u64]) {
    let (cells, results) = out.split_at_mut(8);
    arithmetic::atomics(input[0], input[1], cells, results);
}

#[kernel]
pub unsafe fn library(input: &[u64], out: &mut [u64]) {
    out[0] = GpuFloat::log2(input[0] as f32).round() as u64;
    out[1] = GpuFloat::log2(input[0] as f64).round() as u64;
    out[2] = warp::lane_id().into();
    let float = &*(&mut out[3] as *mut u64 as *const AtomicF32);
    float.store(5.0, SeqCst);
    float.fetch_sub(1.5, SeqCst);
    float.fetch_add(float.load(Relaxed), Relaxed);
    intrinsics::atomic_fetch_dec_acqrel_u64_device(&mut out[4]);
}

#[kernel]
pub fn print(input: &[u64], _out: &mut [u64]) {
    let share = input[0];
    println!("{share}% of %s, {:>4}", "é");
    print!("{:é<200}", "");
}
