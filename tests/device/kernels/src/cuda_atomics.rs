//! `cuda_std::atomic`, and slices of atomics as parameters.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use cuda_std::atomic::{AtomicF32, AtomicF64, mid};
use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

macro_rules! count_by_swaps {
    ($($kernel:ident: $number:ty = $($swap:ident),*;)*) => {$(
        /// Each thread adds 1 to each of three cells, one for each scope. The launch is one block.
        #[kernel]
        pub fn $kernel(mut cells: View1Mut<$number>) {
            let orderings = [Relaxed, Acquire, Release, AcqRel, SeqCst];
            let ordering = orderings[thread::index() as usize % orderings.len()];
            let mut cell = 0..;
            $(
                let address = &raw mut cells[cell.next().unwrap()];
                let mut seen = 0 as $number;
                loop {
                    // SAFETY: the view checked the address.
                    let before = unsafe { mid::$swap(address, seen, seen + 1 as $number, ordering) };
                    if before == seen {
                        break;
                    }
                    seen = before;
                }
            )*
        }
    )*};
}

count_by_swaps! {
    swap_u32: u32 = atomic_compare_and_swap_u32_block, atomic_compare_and_swap_u32_device, atomic_compare_and_swap_u32_system;
    swap_i32: i32 = atomic_compare_and_swap_i32_block, atomic_compare_and_swap_i32_device, atomic_compare_and_swap_i32_system;
    swap_f32: f32 = atomic_compare_and_swap_f32_block, atomic_compare_and_swap_f32_device, atomic_compare_and_swap_f32_system;
    swap_u64: u64 = atomic_compare_and_swap_u64_block, atomic_compare_and_swap_u64_device, atomic_compare_and_swap_u64_system;
    swap_i64: i64 = atomic_compare_and_swap_i64_block, atomic_compare_and_swap_i64_device, atomic_compare_and_swap_i64_system;
    swap_f64: f64 = atomic_compare_and_swap_f64_block, atomic_compare_and_swap_f64_device, atomic_compare_and_swap_f64_system;
}

/// Each thread counts the first cell up and the second down, both within `0..=bound`.
#[kernel]
pub fn count_round(mut cells: View1Mut<u32>, bound: u32) {
    // SAFETY: the view checks the addresses.
    unsafe {
        mid::atomic_inc_bounded_relaxed_u32_device(&raw mut cells[0], bound);
        mid::atomic_dec_bounded_relaxed_u32_device(&raw mut cells[1], bound);
    }
}

/// Thread `t` adds `t` to a cell of each slice, but takes it from the last.
#[kernel]
pub fn add_to_slices(counts: &[AtomicU32], floats: &[AtomicF32], doubles: &[AtomicF64]) {
    let t = thread::index();
    counts[t as usize % counts.len()].fetch_add(t, Relaxed);
    floats[t as usize % floats.len()].fetch_add(t as f32, AcqRel);
    doubles[t as usize % doubles.len()].fetch_sub(t.into(), SeqCst);
}
