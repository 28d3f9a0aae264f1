//! Memory spaces, which a CPU lacks: the suite states what these kernels must give.
//! Each runs as one block of `THREADS`.

use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, Ordering::Relaxed};
use cuda_std::{kernel, thread};
use warplab_device::{Plain, View1, View1Mut, shared};

pub const THREADS: u32 = 64;

/// Gives each thread the value of the thread at the other end of the block.
#[inline(never)]
fn mirror<T: Plain>(mut through: View1Mut<T>, value: T) -> T {
    let t = thread::thread_idx_x();
    through[t] = value;
    thread::sync_threads();
    let mirrored = through[THREADS - 1 - t];
    thread::sync_threads();
    mirrored
}

#[kernel]
pub fn choose_an_array(choices: View1<u32>, mut out: View1Mut<u32>) {
    let t = thread::thread_idx_x();
    let (mut left, mut right) = (shared![u32; THREADS], shared![u32; THREADS]);
    (left[t], right[t]) = (100 + t, 200 + t);
    thread::sync_threads();
    let mut own = [300 + t; THREADS as usize];
    own[choices[0] as usize] += 1000;
    let chosen: *const u32 = match choices[t] {
        0 => left.as_mut_ptr(),
        1 => right.as_mut_ptr(),
        2 => own.as_ptr(),
        _ => &choices[0],
    };
    // SAFETY: all four arrays have `THREADS` elements.
    out[t] = unsafe { *chosen.add((THREADS - 1 - t) as usize) };
}

#[kernel]
pub fn one_function_for_two_spaces(scratch: View1Mut<u32>, mut out: View1Mut<u32>) {
    let t = thread::thread_idx_x();
    out[t] = mirror(shared![u32; THREADS], t) * 1000 + mirror(scratch, 2 * t);
}

/// Stores `value` if there is one, and gives what the array holds for this thread.
fn remember<T: Into<u32>, const COPY: u8>(value: Option<T>) -> u32 {
    let (mut memory, t) = (shared![u32; THREADS], thread::thread_idx_x());
    if let Some(value) = value {
        memory[t] = value.into();
    }
    memory[t]
}

/// Calls with the same generic arguments share an array, and no others do.
#[kernel]
pub fn generic_arrays(mut out: View1Mut<u32>) {
    let t = thread::thread_idx_x();
    remember::<u32, 0>(Some(t));
    remember::<u8, 0>(Some(100));
    remember::<u32, 1>(Some(32_000));
    out[t] = remember::<u32, 0>(None) + remember::<u8, 0>(None) + remember::<u32, 1>(None);
}

fn transposed<T: Plain, const ROWS: u32, const COLS: u32>(value: T) -> T {
    let (mut tile, t) = (shared![T; ROWS, COLS], thread::thread_idx_x());
    tile[(t / COLS, t % COLS)] = value;
    thread::sync_threads();
    tile[(t % ROWS, t / ROWS)]
}

fn mirrored<T: Plain, const LEN: u32>(value: T) -> T {
    mirror(shared![T; LEN], value)
}

#[kernel]
pub fn generic_types_and_sizes(mut out: View1Mut<u64>) {
    let t = thread::thread_idx_x();
    out[t] = u64::from(transposed::<u8, 4, 16>(t as u8))
        + transposed::<u64, 32, 2>(u64::from(t) << 40)
        + u64::from(mirrored::<u16, THREADS>(100 * t as u16));
}

static TOTAL: AtomicU32 = AtomicU32::new(5);
static COUNT: AtomicU8 = AtomicU8::new(250);
static TAKEN: AtomicBool = AtomicBool::new(false);
static WINNERS: &AtomicU32 = {
    static WINNERS: AtomicU32 = AtomicU32::new(0);
    &WINNERS
};

#[kernel]
pub fn contend(mut out: View1Mut<u32>) {
    let t = thread::thread_idx_x();
    TOTAL.fetch_add(t, Relaxed);
    COUNT.fetch_add(1, Relaxed);
    if !TAKEN.swap(true, Relaxed) {
        WINNERS.fetch_add(1, Relaxed);
    }
    thread::sync_threads();
    if t == 0 {
        out[0] = TOTAL.load(Relaxed);
        out[1] = COUNT.load(Relaxed).into();
        out[2] = WINNERS.load(Relaxed);
    }
}
