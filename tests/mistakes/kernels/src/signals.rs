//! Threads that wait for one another through atomics. With `ORDERED` each is correct, and without
//! it there is no fence, no release and no acquire.

use core::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, shared};

use crate::global_x;

#[inline(always)]
fn orderings<const ORDERED: bool>() -> (Ordering, Ordering) {
    if ORDERED {
        (Acquire, Release)
    } else {
        (Relaxed, Relaxed)
    }
}

#[kernel]
pub fn wait_for_flag(mut flag: View1Mut<u32>, setter: u32) {
    if global_x() == setter {
        flag.atomic(0).store(1, Release);
    }
    while flag.atomic(0).load(Acquire) == 0 {}
}

/// The sum of the block's values, in thread 0.
#[inline(always)]
fn block_sum(value: u32) -> u32 {
    let mut values = shared![u32; 64];
    values[thread::thread_idx().x] = value;
    thread::sync_threads();
    let count = if thread::thread_idx().x == 0 { 64 } else { 0 };
    (0..count).map(|i| values[i]).sum()
}

/// `state` holds the tickets taken and the total.
#[inline(always)]
fn last_block<const ORDERED: bool>(
    a: View1<u32>,
    mut sums: View1Mut<u32>,
    mut state: View1Mut<u32>,
) {
    let mut ticket = shared![u32; 1];
    let sum = block_sum(a[global_x()]);
    if thread::thread_idx().x == 0 {
        sums[thread::block_idx().x] = sum;
        if ORDERED {
            thread::device_fence();
        }
        ticket[0] = state.atomic(0).add(1);
    }
    thread::sync_threads();
    if ticket[0] == sums.len() - 1 {
        let total = block_sum(sums.get_or(thread::thread_idx().x, 0));
        if thread::thread_idx().x == 0 {
            state[0] = 0;
            state[1] = total;
        }
    }
}

#[kernel]
pub fn last_block_sum(a: View1<u32>, sums: View1Mut<u32>, state: View1Mut<u32>) {
    last_block::<true>(a, sums, state);
}

#[kernel]
pub fn last_block_sum_with_no_fence(a: View1<u32>, sums: View1Mut<u32>, state: View1Mut<u32>) {
    last_block::<false>(a, sums, state);
}

#[inline(always)]
fn under_lock<const ORDERED: bool>(mut lock: View1Mut<u32>, mut total: View1Mut<u32>) {
    let (_, release) = orderings::<ORDERED>();
    let lock = lock.atomic(0);
    while lock.compare_exchange(0, 1).is_err() {}
    if ORDERED {
        thread::device_fence();
    }
    total[0] += 1;
    lock.store(0, release);
}

#[kernel]
pub fn spin_lock(lock: View1Mut<u32>, total: View1Mut<u32>) {
    under_lock::<true>(lock, total);
}

#[kernel]
pub fn relaxed_spin_lock(lock: View1Mut<u32>, total: View1Mut<u32>) {
    under_lock::<false>(lock, total);
}

const OWN_SUM: u32 = 1;
const RUNNING_SUM: u32 = 2;

/// Each block publishes its own sum, adds up those before it until it meets a running sum, and
/// publishes that in turn. `states` says which of the two a block has published.
#[inline(always)]
fn looking_back<const ORDERED: bool>(
    a: View1<u32>,
    mut states: View1Mut<u32>,
    mut own: View1Mut<u32>,
    mut running: View1Mut<u32>,
) {
    let (acquire, release) = orderings::<ORDERED>();
    let block = thread::block_idx().x;
    let mut sum = block_sum(a[global_x()]);
    if thread::thread_idx().x != 0 {
        return;
    }
    own[block] = sum;
    states.atomic(block).store(OWN_SUM, release);
    let mut next = block;
    while next > 0 {
        match states.atomic(next - 1).load(acquire) {
            OWN_SUM => {
                sum += own[next - 1];
                next -= 1;
            }
            RUNNING_SUM => {
                sum += running[next - 1];
                break;
            }
            _ => {}
        }
    }
    running[block] = sum;
    states.atomic(block).store(RUNNING_SUM, release);
}

#[kernel]
pub fn look_back(a: View1<u32>, states: View1Mut<u32>, own: View1Mut<u32>, running: View1Mut<u32>) {
    looking_back::<true>(a, states, own, running);
}

#[kernel]
pub fn relaxed_look_back(
    a: View1<u32>,
    states: View1Mut<u32>,
    own: View1Mut<u32>,
    running: View1Mut<u32>,
) {
    looking_back::<false>(a, states, own, running);
}
