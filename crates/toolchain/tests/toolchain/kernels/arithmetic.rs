// Compiled for the GPU and into the test, which compares the two.

/// Checked, wrapping and saturating arithmetic at every width, on the low bits of `a` and `b`.
pub fn overflow(a: u128, b: u128, out: &mut [u64]) {
    let mut words = out.iter_mut();
    let mut put = |value: u128| {
        *words.next().unwrap() = value as u64;
        *words.next().unwrap() = (value >> 64) as u64;
    };
    macro_rules! at {
        ($($integer:ty),*) => {$(
            let (x, y) = (a as $integer, b as $integer);
            for (value, overflowed) in [x.overflowing_add(y), x.overflowing_sub(y), x.overflowing_mul(y)] {
                put(value as u128);
                put(overflowed.into());
            }
            put(x.saturating_add(y) as u128);
            put(x.saturating_sub(y) as u128);
        )*};
    }
    at!(u8, i8, u16, i16, u32, i32, u64, i64, u128, i128);
}

/// Every atomic operation at every width, on `cells`, with each result in `out`.
pub fn atomics(a: u64, b: u64, cells: &mut [u64], out: &mut [u64]) {
    use core::sync::atomic::{Ordering::*, *};
    let mut words = out.iter_mut();
    let mut cells = cells.iter_mut();
    macro_rules! at {
        ($($atomic:ty, $integer:ty);*) => {$(
            let word: *mut u64 = cells.next().unwrap();
            // SAFETY: the last integer of an aligned word is aligned, and only this thread uses it.
            let cell = unsafe { &*word.add(1).cast::<$atomic>().sub(1) };
            let (x, y) = (a as $integer, b as $integer);
            cell.store(x, Release);
            fence(SeqCst);
            let results = [
                cell.fetch_add(y, Relaxed),
                cell.fetch_max(x, Acquire),
                cell.fetch_sub(y, Release),
                cell.fetch_min(y, AcqRel),
                cell.fetch_xor(x, SeqCst),
                cell.fetch_nand(y, Relaxed),
                cell.fetch_and(x, Relaxed),
                cell.fetch_or(y, Relaxed),
                cell.swap(x, SeqCst),
                cell.compare_exchange(y, 1, AcqRel, Acquire).unwrap_or_else(|found| !found),
                cell.compare_exchange(x, y, SeqCst, Relaxed).unwrap_or_else(|found| !found),
                cell.load(SeqCst),
            ];
            for result in results {
                *words.next().unwrap() = result as u64;
            }
        )*};
    }
    at!(AtomicU8, u8; AtomicI8, i8; AtomicU16, u16; AtomicI16, i16; AtomicU32, u32; AtomicI32, i32; AtomicU64, u64; AtomicI64, i64);
}
