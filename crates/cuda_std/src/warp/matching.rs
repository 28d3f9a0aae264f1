//! Which lanes hold the same value.

use crate::gpu_only;

/// The lanes of `mask` whose `value` has the same bits as the caller's.
///
/// # Safety
///
/// The lanes must follow the [rule for masks](super#masks).
#[inline(always)]
pub unsafe fn warp_match_any<T: WarpMatchValue>(mask: u32, value: T) -> u32 {
    T::match_any(mask, value)
}

/// `Some(mask)` if `value` has the same bits in every lane of `mask`.
///
/// # Safety
///
/// The lanes must follow the [rule for masks](super#masks).
#[inline(always)]
pub unsafe fn warp_match_all<T: WarpMatchValue>(mask: u32, value: T) -> Option<u32> {
    let lanes = T::match_all(mask, value);
    (lanes != 0).then_some(lanes)
}

/// A 32-bit or 64-bit number, which lanes can compare.
pub trait WarpMatchValue: Sized {
    #[doc(hidden)]
    unsafe fn match_any(mask: u32, value: Self) -> u32;

    /// Zero if the values differ.
    #[doc(hidden)]
    unsafe fn match_all(mask: u32, value: Self) -> u32;
}

macro_rules! method {
    ($name:ident, $instruction:expr, $register:ident) => {
        #[gpu_only]
        #[inline(always)]
        unsafe fn $name(mask: u32, value: Self) -> u32 {
            let lanes;
            asm!(
                concat!($instruction, " {}, {}, {};"),
                out(reg32) lanes, in($register) value, in(reg32) mask,
                options(nomem, nostack)
            );
            lanes
        }
    };
}

macro_rules! values {
    ($register:ident, $bits:literal: $($number:ty),*) => {$(
        impl WarpMatchValue for $number {
            method!(match_any, concat!("match.any.sync.", $bits), $register);
            method!(match_all, concat!("match.all.sync.", $bits), $register);
        }
    )*};
}

values!(reg32, "b32": u32, i32, f32);
values!(reg64, "b64": u64, i64, f64);
