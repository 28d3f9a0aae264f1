//! Races, and barriers that not every thread reaches.

use cuda_std::{kernel, shared_array, thread};
use warplab_device::{View1, View1Mut, shared, warp};

use crate::global_x;

#[kernel]
pub fn scan_in_place(a: View1<u32>, mut out: View1Mut<u32>) {
    let mut sums = shared![u32; 64];
    let t = thread::thread_idx().x;
    sums[t] = a[t];
    let mut distance = 1;
    while distance < 64 {
        thread::sync_threads();
        if t >= distance {
            sums[t] += sums[t - distance];
        }
        distance *= 2;
    }
    out[t] = sums[t];
}

#[inline(always)]
fn sum_of_64<const IN_STEP: bool>(a: View1<u32>, mut out: View1Mut<u32>) {
    let mut sums = shared![u32; 64];
    let t = thread::thread_idx().x;
    sums[t] = a[t];
    thread::sync_threads();
    if t >= 32 {
        return;
    }
    let mut half = 32;
    while half > 0 {
        if t < half {
            sums[t] += sums[t + half];
        }
        if !IN_STEP {
            warp::sync();
        }
        half /= 2;
    }
    if t == 0 {
        out[0] = sums[0];
    }
}

#[kernel]
pub fn lockstep_sum(a: View1<u32>, out: View1Mut<u32>) {
    sum_of_64::<true>(a, out);
}

#[kernel]
pub fn warp_sum(a: View1<u32>, out: View1Mut<u32>) {
    sum_of_64::<false>(a, out);
}

#[kernel]
pub unsafe fn lockstep_sum_volatile(a: View1<u32>, mut out: View1Mut<u32>) {
    let sums = shared_array![u32; 64];
    let t = thread::thread_idx().x;
    let mine = sums.add(t as usize);
    *mine = a[t];
    thread::sync_threads();
    if t < 32 {
        mine.write_volatile(mine.read_volatile() + mine.add(32).read_volatile());
        mine.write_volatile(mine.read_volatile() + mine.add(16).read_volatile());
        mine.write_volatile(mine.read_volatile() + mine.add(8).read_volatile());
        mine.write_volatile(mine.read_volatile() + mine.add(4).read_volatile());
        mine.write_volatile(mine.read_volatile() + mine.add(2).read_volatile());
        mine.write_volatile(mine.read_volatile() + mine.add(1).read_volatile());
    }
    if t == 0 {
        out[0] = *mine;
    }
}

#[kernel]
pub fn histogram_with_no_atomic(values: View1<u8>, mut bins: View1Mut<u32>) {
    let bin = values[global_x()] as u32;
    bins[bin] += 1;
}

#[kernel]
pub fn histogram(values: View1<u8>, mut bins: View1Mut<u32>) {
    let bin = values[global_x()] as u32;
    bins.atomic(bin).add(1);
}

#[kernel]
pub fn barrier_across_blocks(a: View1<f32>, mut doubled: View1Mut<f32>, mut out: View1Mut<f32>) {
    let i = global_x();
    doubled[i] = 2.0 * a[i];
    thread::sync_threads();
    out[i] = doubled[out.len() - 1 - i];
}

#[kernel]
pub fn reverse(doubled: View1<f32>, mut out: View1Mut<f32>) {
    let i = global_x();
    out[i] = doubled[out.len() - 1 - i];
}

#[kernel]
pub fn barrier_in_each_arm(mut out: View1Mut<u32>) {
    let mut tile = shared![u32; 64];
    let t = thread::thread_idx().x;
    if t < 32 {
        tile[t] = t;
        thread::sync_threads();
        out[t] = tile[t + 32];
    } else {
        tile[t] = 2 * t;
        thread::sync_threads();
        out[t] = tile[t - 32] + 1;
    }
}

#[kernel]
pub fn barrier_between_branches(mut out: View1Mut<u32>) {
    let mut tile = shared![u32; 64];
    let t = thread::thread_idx().x;
    tile[t] = if t < 32 { t } else { 2 * t };
    thread::sync_threads();
    out[t] = if t < 32 {
        tile[t + 32]
    } else {
        tile[t - 32] + 1
    };
}

/// Swaps neighbours. With an odd length, the last one's neighbour has left.
#[kernel]
pub fn return_before_barrier(a: View1<f32>, mut out: View1Mut<f32>) {
    let mut tile = shared![f32; 64];
    let (t, i) = (thread::thread_idx().x, global_x());
    if i >= a.len() {
        return;
    }
    tile[t] = a[i];
    thread::sync_threads();
    out[i] = tile[t ^ 1];
}

#[kernel]
pub fn guard_after_barrier(a: View1<f32>, mut out: View1Mut<f32>) {
    let mut tile = shared![f32; 64];
    let (t, i) = (thread::thread_idx().x, global_x());
    tile[t] = a.get_or(i, 0.0);
    thread::sync_threads();
    if i < a.len() {
        out[i] = tile[t ^ 1];
    }
}

#[kernel]
pub fn any_negative(a: View1<f32>, mut found: View1Mut<u32>) {
    if a[global_x()] < 0.0 {
        found[0] = 1;
    }
}

#[kernel]
pub fn block_index_forgotten(a: View1<f32>, mut out: View1Mut<f32>) {
    out[thread::thread_idx().x] = 2.0 * a[global_x()];
}

#[inline(always)]
fn wait_inlined() {
    thread::sync_threads();
}

#[inline(never)]
fn wait_called() {
    thread::sync_threads();
}

#[kernel]
pub fn inlined_helper_in_each_branch(n: u32, mut out: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    if t < n {
        out[t] = 1;
        wait_inlined();
    } else {
        wait_inlined();
        out[t] = 2;
    }
    wait_inlined();
}

#[kernel]
pub fn called_helper_in_each_branch(n: u32, mut out: View1Mut<u32>) {
    let t = thread::thread_idx().x;
    if t < n {
        out[t] = 1;
        wait_called();
    } else {
        wait_called();
        out[t] = 2;
    }
    wait_called();
}
