//! What CUDA C++ spells `printf`, `__device__`, `__shared__`, `__syncthreads` and `atomicAdd`.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, println, shared};

#[kernel]
pub fn hello(step: u32) {
    let t = thread::thread_idx().x;
    println!("thread {t} is {}% done", step * t);
}

fn last_digit(number: u32) -> u32 {
    number % 10
}

#[kernel]
pub fn count_digits(numbers: View1<u32>, mut counts: View1Mut<u32>) {
    let mut local = shared![u32; 10];
    let t = thread::thread_idx().x;
    let i = thread::block_idx().x * thread::block_dim().x + t;
    if t < 10 {
        local[t] = 0;
    }
    thread::sync_threads();
    if i < numbers.len() {
        local.atomic(last_digit(numbers[i])).add(1);
    }
    thread::sync_threads();
    if t < 10 {
        counts.atomic(t).add(local[t]);
    }
}
