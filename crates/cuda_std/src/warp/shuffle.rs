//! Values that lanes take from each other's registers.

use half::{bf16, f16};

use crate::gpu_only;

macro_rules! shuffle {
    ($(#[$doc:meta])* $name:ident($operand:ident), $mode:literal, limit = $limit:literal) => {
        $(#[$doc])*
        ///
        /// The warp is cut into segments of `width` lanes, which is a power of two up to 32. With the
        /// value comes whether that lane was in range. If it was not, the value is the caller's own.
        ///
        /// # Safety
        ///
        /// The lanes must follow the [rule for masks](super#masks). The value of a lane outside
        /// `mask` is undefined.
        #[gpu_only]
        #[inline(always)]
        pub unsafe fn $name<T: WarpShuffleValue>(
            mask: u32,
            value: T,
            $operand: u32,
            width: u32,
        ) -> (T, bool) {
            assert!(
                width.is_power_of_two() && width <= 32,
                "a shuffle's `width` must be 1, 2, 4, 8, 16 or 32"
            );
            // PTX takes the bits that number a segment, above the lane at which a segment ends.
            let segments = (32 - width) << 8 | $limit;
            let mut in_range = 0u32;
            let received = value.map_words(|word| {
                let received;
                asm!(
                    concat!(
                        "{{ .reg .pred inside; shfl.sync.", $mode,
                        ".b32 {0}|inside, {2}, {3}, {4}, {5}; selp.u32 {1}, 1, 0, inside; }}"
                    ),
                    out(reg32) received, out(reg32) in_range,
                    in(reg32) word, in(reg32) $operand, in(reg32) segments, in(reg32) mask,
                    options(nomem, nostack)
                );
                received
            });
            (received, in_range != 0)
        }
    };
}

shuffle! {
    /// The `value` of lane `idx % width` of the caller's segment.
    warp_shuffle_idx(idx), "idx", limit = 31
}
shuffle! {
    /// The `value` of the lane `delta` below the caller.
    warp_shuffle_up(delta), "up", limit = 0
}
shuffle! {
    /// The `value` of the lane `delta` above the caller.
    warp_shuffle_down(delta), "down", limit = 31
}
shuffle! {
    /// The `value` of lane `lane_id() ^ lane_mask`. Earlier segments are in range too.
    warp_shuffle_xor(lane_mask), "bfly", limit = 31
}

/// A number that lanes can exchange. It takes one instruction for each 32 bits.
pub trait WarpShuffleValue: Sized {
    /// Passes each 32-bit word through `change`.
    #[doc(hidden)]
    fn map_words(self, change: impl FnMut(u32) -> u32) -> Self;
}

macro_rules! values {
    ($($($number:ty),+ => |$value:ident, $change:ident| $changed:expr;)*) => {$($(
        impl WarpShuffleValue for $number {
            #[inline(always)]
            #[allow(unused_mut)]
            fn map_words(self, mut $change: impl FnMut(u32) -> u32) -> Self {
                let $value = self;
                $changed
            }
        }
    )+)*};
}

values! {
    u8, i8, u16, i16, u32, i32 => |x, f| f(x as u32) as Self;
    u64, i64, usize, isize => |x, f| {
        let (low, high) = (f(x as u32), f((x as u64 >> 32) as u32));
        (u64::from(high) << 32 | u64::from(low)) as Self
    };
    u128, i128 => |x, f| {
        let (low, high) = ((x as u64).map_words(&mut f), ((x >> 64) as u64).map_words(f));
        (u128::from(high) << 64 | u128::from(low)) as Self
    };
    f16, bf16, f64 => |x, f| Self::from_bits(x.to_bits().map_words(f));
}

impl<T: WarpShuffleValue + Copy, const N: usize> WarpShuffleValue for [T; N] {
    #[inline(always)]
    fn map_words(mut self, mut change: impl FnMut(u32) -> u32) -> Self {
        for element in &mut self {
            *element = element.map_words(&mut change);
        }
        self
    }
}

impl WarpShuffleValue for f32 {
    #[inline(always)]
    fn map_words(self, change: impl FnMut(u32) -> u32) -> Self {
        Self::from_bits(bits_of(self).map_words(change))
    }
}

/// `to_bits`, hidden from the optimiser. Else libnvvm copies a float to an integer register as soon
/// as it is loaded, and the warp waits for that load far too early. ptxas removes the `mov`.
#[gpu_only]
#[inline(always)]
fn bits_of(value: f32) -> u32 {
    let bits;
    // SAFETY: it copies a register.
    unsafe {
        asm!(
            "mov.b32 {}, {};",
            out(reg32) bits, in(reg32) value,
            options(pure, nomem, nostack)
        )
    };
    bits
}
