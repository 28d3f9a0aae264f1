//! `core`'s atomics, on the stack and on the heap. The group `memory` has threads contend for them.

use alloc::boxed::Box;
use core::sync::atomic::{Ordering::*, *};

/// Every operation in turn, on an atomic of `T`. Gives what each returned.
macro_rules! exercise {
    ($atomic:expr, $b:ident) => {{
        let atomic = &$atomic;
        fence(SeqCst);
        [
            atomic.fetch_add($b, Relaxed),
            atomic.fetch_max($b, Acquire),
            atomic.fetch_xor(0x55, Release),
            atomic.fetch_min($b, AcqRel),
            atomic.fetch_sub(3, SeqCst),
            atomic.fetch_nand($b, Relaxed),
            atomic.fetch_or(0x11, Relaxed),
            atomic.fetch_and($b, Relaxed),
            atomic
                .compare_exchange($b, 9, AcqRel, Acquire)
                .unwrap_or_else(|found| !found),
            atomic.swap($b / 2, Relaxed),
            atomic.load(Acquire),
            {
                atomic.store(!$b, Release);
                atomic.load(SeqCst)
            },
        ]
    }};
}

cases! {
    fn atomic_i8(a: i8, b: i8) {
        exercise!(AtomicI8::new(a), b),
        exercise!(Box::new([0, a, 0, 0].map(AtomicI8::new))[1], b),
    }

    fn atomic_u16(a: u16, b: u16) {
        exercise!(Box::new([0, a].map(AtomicU16::new))[1], b),
    }

    fn atomic_i32(a: i32, b: i32) {
        exercise!(AtomicI32::new(a), b),
        exercise!(Box::new(AtomicI32::new(a)), b),
    }

    fn atomic_u64(a: u64, b: u64) {
        exercise!(Box::new(AtomicU64::new(a)), b),
    }

    fn atomic_others(a: u8) {
        {
            let flag = AtomicBool::new(a > 9);
            (flag.fetch_xor(a % 2 == 0, Relaxed), flag.load(Relaxed))
        },
        {
            let pointer = Box::new(AtomicPtr::<u8>::new(a as usize as *mut u8));
            (pointer.swap(core::ptr::null_mut(), AcqRel) as usize, pointer.load(Acquire).is_null())
        },
    }
}
