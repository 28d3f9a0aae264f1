//! Memory that holds no value: some of it by mistake, and some rightly.

use core::mem::MaybeUninit;

use cuda_std::{kernel, shared_array, thread};
use warplab_device::{Plain, View1, View1Mut};

use crate::global_x;

#[kernel]
pub fn copy(a: View1<f32>, mut out: View1Mut<f32>) {
    out[global_x()] = a[global_x()];
}

#[kernel]
pub fn add_to_output(a: View1<f32>, mut out: View1Mut<f32>) {
    out[global_x()] += a[global_x()];
}

/// Fills `filled` places of an array of its own, and copies one out.
#[kernel]
pub unsafe fn pick(mut out: View1Mut<u32>, filled: u32) {
    let mut squares = [MaybeUninit::<u32>::uninit(); 8];
    for i in 0..filled {
        squares[i as usize].write(i * i);
    }
    let t = thread::thread_idx().x;
    out[t] = squares[t as usize].assume_init();
}

#[derive(Clone, Copy, Plain)]
#[repr(C)]
pub struct Padded {
    pub tag: u8,
    pub value: u64,
}

#[inline(never)]
fn half_of(value: u32) -> Option<u64> {
    (value & 1 == 0).then_some(value as u64 / 2)
}

/// Moves padding and absent payloads through shared and local memory.
#[kernel]
pub unsafe fn gaps(mut records: View1Mut<Padded>, mut out: View1Mut<u64>) {
    let tile = shared_array![Padded; 32];
    let options = shared_array![Option<u32>; 32];
    let t = thread::thread_idx().x;
    let (mine, other) = (t as usize, t as usize ^ 1);
    (*tile.add(mine)).tag = t as u8;
    (*tile.add(mine)).value = t.into();
    *options.add(mine) = None;
    if t < 8 {
        *options.add(mine) = Some(t);
    }
    thread::sync_threads();
    records[t] = *tile.add(other);
    let mut halves = [None; 4];
    halves[mine % 4] = half_of(t);
    let own = halves[mine / 8].unwrap_or(100);
    out[t] = own + (*options.add(other)).unwrap_or(50) as u64;
}
