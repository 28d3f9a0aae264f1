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

#[inline(never)]
fn bump(pairs: &[(u32, AtomicU8)], index: usize) -> (u8, u8) {
    let byte = &pairs[index].1;
    (byte.fetch_add(200, SeqCst), byte.load(SeqCst))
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

    fn atomic_byte_in_a_struct(a: u8) {
        {
            let pairs = alloc::vec![(1u32, AtomicU8::new(a)), (2, AtomicU8::new(!a))];
            bump(&pairs, a as usize % 2)
        },
        {
            let flag = alloc::sync::Arc::new(AtomicBool::new(a > 9));
            (flag.swap(a % 2 == 0, SeqCst), flag.load(SeqCst))
        },
    }

    fn atomic_byte_alone(a: u8, b: u8) {
        exercise!(Box::new(AtomicU8::new(a)), b),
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
