//! The numbers that threads can exchange and add up.

use crate::Plain;

/// A 32-bit or 64-bit number, for shuffles, sums and scans.
pub trait Number: Plain {
    /// What adds nothing.
    const ZERO: Self;

    /// The sum. Integers wrap, as they do in an atomic add.
    fn plus(self, other: Self) -> Self;

    /// Passes each 32-bit word through `change`.
    #[doc(hidden)]
    fn map_words(self, change: impl Fn(u32) -> u32) -> Self;
}

#[inline(always)]
fn map_halves(bits: u64, change: impl Fn(u32) -> u32) -> u64 {
    change(bits as u32) as u64 | (change((bits >> 32) as u32) as u64) << 32
}

macro_rules! number {
    ($number:ty, $plus:path, |$value:ident, $change:ident| $map_words:expr) => {
        impl Number for $number {
            const ZERO: Self = 0 as $number;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            #[inline(always)]
            fn map_words(self, $change: impl Fn(u32) -> u32) -> Self {
                let $value = self;
                $map_words
            }
        }
    };
}

number!(u32, u32::wrapping_add, |x, f| f(x));
number!(i32, i32::wrapping_add, |x, f| f(x as u32) as i32);
number!(u64, u64::wrapping_add, |x, f| map_halves(x, f));
number!(i64, i64::wrapping_add, |x, f| map_halves(x as u64, f)
    as i64);
number!(f32, core::ops::Add::add, |x, f| f32::from_bits(f(
    x.to_bits()
)));
number!(f64, core::ops::Add::add, |x, f| f64::from_bits(map_halves(
    x.to_bits(),
    f
)));
