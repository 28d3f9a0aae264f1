//! Races between threads whose distance depends on the launch.

use cuda_std::{kernel, thread};
use warplab_device::{View1Mut, shared, warp};

use crate::global_x;

/// Each thread of one block reads the number that its partner stored.
#[inline(always)]
fn exchange(partner: u32, barrier: impl Fn(), mut out: View1Mut<u32>) {
    let mut tile = shared![u32; 1024];
    let t = thread::thread_idx().x;
    tile[t] = t;
    barrier();
    out[t] = tile[partner];
}

#[inline(always)]
fn opposite() -> u32 {
    thread::block_dim().x - 1 - thread::thread_idx().x
}

#[inline(always)]
fn neighbour() -> u32 {
    (thread::thread_idx().x ^ 1).min(thread::block_dim().x - 1)
}

#[kernel]
pub fn mirror_with_no_barrier(out: View1Mut<u32>) {
    exchange(opposite(), || (), out);
}

#[kernel]
pub fn mirror(out: View1Mut<u32>) {
    exchange(opposite(), thread::sync_threads, out);
}

#[kernel]
pub fn swap_with_no_barrier(out: View1Mut<u32>) {
    exchange(neighbour(), || (), out);
}

#[kernel]
pub fn swap(out: View1Mut<u32>) {
    exchange(neighbour(), warp::sync, out);
}

#[kernel]
pub fn mirror_the_grid(mut staged: View1Mut<u32>, mut out: View1Mut<u32>) {
    let i = global_x();
    if i < out.len() {
        staged[i] = i;
        out[i] = staged[out.len() - 1 - i];
    }
}
