//! What a warp or a block does together, in a block of any shape.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, View2Mut, block, warp};

/// Each row of `out` is one operation.
#[kernel]
pub fn warp_operations(values: View1<u64>, mut out: View2Mut<u64>) {
    let (t, lane, last) = (thread::index(), warp::lane(), warp::lanes() - 1);
    let value = values[t];
    out[(0, t)] = warp::shuffle(value, 32 + last / 2);
    out[(1, t)] = warp::shuffle_up(value, 3);
    out[(2, t)] = warp::shuffle_down(value, 3);
    out[(3, t)] = warp::shuffle_up(value, 33) + warp::shuffle_down(value, 33);
    out[(4, t)] = warp::sum(value);
    out[(5, t)] = warp::scan(value);
    out[(6, t)] = warp::reduce(value, u64::min);
    out[(7, t)] = warp::ballot(lane % 4 == 1) as u64;
    out[(8, t)] = warp::any(lane == 7) as u64 + 2 * warp::all(lane != 7) as u64;
    warp::sync();
    out[(9, t)] = out[(5, t - lane + last - lane)];
    out[(10, t)] = warp::sum(warp::scan([1, value]))[1];
}

/// Each lane takes the number of lane `from`, and of its partner across `mask`.
#[kernel]
pub fn read_lanes(from: u32, mask: u32, mut out: View2Mut<u32>) {
    let t = thread::index();
    out[(0, t)] = warp::shuffle(t, from);
    out[(1, t)] = warp::shuffle_xor(t, mask);
}

/// Each row of `out` is one operation.
#[kernel]
pub fn block_operations(values: View1<i32>, mut out: View2Mut<i32>) {
    let t = thread::index();
    out[(0, t)] = block::sum(values[t]);
    out[(1, t)] = block::scan(values[t]);
    out[(2, t)] = block::reduce(values[t], i32::MIN, i32::max);
    out[(3, t)] = thread::sync_threads_count(t % 3) as i32;
    out[(4, t)] = (thread::sync_threads_and((t < 40) as u32) != 0) as i32;
    out[(5, t)] = (thread::sync_threads_or((t == 19) as u32) != 0) as i32;
}

#[kernel]
pub fn rounded_sum(mut out: View1Mut<f32>) {
    let t = thread::index();
    out[t] = block::sum(1.0 / (t + 1) as f32);
}

/// Only the threads that have an element of `out` make the call that `operation` picks.
#[kernel]
pub fn guarded(operation: u32, mut out: View1Mut<u32>) {
    let t = thread::index();
    if t < out.len() {
        out[t] = match operation {
            0 => warp::sum(1),
            1 => warp::scan(1),
            2 => warp::shuffle(t, 0),
            3 => warp::shuffle_up(t, 1),
            4 => warp::shuffle_down(t, 1),
            5 => warp::shuffle_xor(t, 1),
            6 => warp::ballot(true),
            7 => block::sum(1),
            _ => block::scan(1),
        };
    }
}

/// The lanes that skip the first sum meet the others' first with their second.
#[kernel]
pub fn one_sum_behind(callers: u32, mut out: View1Mut<u32>) {
    let t = thread::index();
    let first = if t < callers { warp::sum(1) } else { 0 };
    out[t] = first + warp::sum(100);
}

#[kernel]
pub fn sum_of_values(values: View1<u32>, mut out: View1Mut<u32>) {
    let t = thread::index();
    out[t] = block::sum(values[t]);
}
