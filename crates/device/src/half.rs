//! `f16` and `bf16` with the card's own instructions.
//!
//! The `half` crate's operators go through `f32`, one value at a time, and it rounds to `bf16` in software.

#[cfg(target_os = "cuda")]
use core::arch::asm;
use core::marker::PhantomData;
use core::ops::{Add, Mul, Neg, Sub};

use cuda_std::warp::WarpShuffleValue;
use cuda_std::{bf16, f16, gpu_only};

use crate::number::{Float, Number};
use crate::plain::Plain;

mod sealed {
    pub trait Sealed {}
}

/// `f16` or `bf16`. A kernel that rounds to `bf16`, or computes with it, needs `compute = 80`.
pub trait Half: Float + sealed::Sealed {
    #[doc(hidden)]
    const IS_BF16: bool;

    #[doc(hidden)]
    const ONE_BITS: u16;

    #[doc(hidden)]
    fn bits(self) -> u16;

    #[doc(hidden)]
    fn of_bits(bits: u16) -> Self;

    /// The same value, in one instruction.
    #[inline(always)]
    fn widen(self) -> f32 {
        if const { Self::IS_BF16 } {
            f32::from_bits(u32::from(self.bits()) << 16)
        } else if cfg!(target_os = "cuda") {
            widen_f16(self.bits())
        } else {
            self.to_f32()
        }
    }

    /// The nearest value, in one instruction.
    #[inline(always)]
    fn narrow(value: f32) -> Self {
        if cfg!(not(target_os = "cuda")) {
            Self::from_f32(value)
        } else if const { Self::IS_BF16 } {
            Pair::narrow([value, 0.0]).to_array()[0]
        } else {
            Self::of_bits(narrow_to_f16(value))
        }
    }
}

#[gpu_only]
#[inline(always)]
fn widen_f16(half: u16) -> f32 {
    let bits;
    // SAFETY: it only computes.
    unsafe {
        asm!(
            "cvt.f32.f16 {}, {};",
            out(reg32) bits, in(reg16) half,
            options(pure, nomem, nostack)
        )
    };
    f32::from_bits(bits)
}

#[gpu_only]
#[inline(always)]
fn narrow_to_f16(value: f32) -> u16 {
    let bits;
    // SAFETY: it only computes.
    unsafe {
        asm!(
            "cvt.rn.f16.f32 {}, {};",
            out(reg16) bits, in(reg32) value.to_bits(),
            options(pure, nomem, nostack)
        )
    };
    bits
}

macro_rules! halves {
    ($($half:ident, $is_bf16:literal;)*) => {$(
        impl sealed::Sealed for $half {}

        impl Half for $half {
            const IS_BF16: bool = $is_bf16;
            const ONE_BITS: u16 = $half::ONE.to_bits();

            #[inline(always)]
            fn bits(self) -> u16 {
                self.to_bits()
            }

            #[inline(always)]
            fn of_bits(bits: u16) -> Self {
                Self::from_bits(bits)
            }
        }
    )*};
}

halves!(f16, false; bf16, true;);

/// Two halves in one register: CUDA's `__half2` or `__nv_bfloat162`. Each operator is one
/// instruction, which works on both and rounds once.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pair<T>(pub(crate) u32, PhantomData<T>);

const SIGNS: u32 = 0x8000_8000;

impl<T: Half> Pair<T> {
    /// The first lies at the lower address.
    #[inline(always)]
    pub fn new([first, second]: [T; 2]) -> Self {
        Self::of_bits(u32::from(first.bits()) | u32::from(second.bits()) << 16)
    }

    /// The same value twice.
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self::new([value; 2])
    }

    #[inline(always)]
    pub(crate) const fn of_bits(bits: u32) -> Self {
        Self(bits, PhantomData)
    }

    /// Its two halves.
    #[inline(always)]
    pub fn to_array(self) -> [T; 2] {
        [T::of_bits(self.0 as u16), T::of_bits((self.0 >> 16) as u16)]
    }

    /// The same values.
    #[inline(always)]
    pub fn widen(self) -> [f32; 2] {
        let [first, second] = self.to_array();
        [first.widen(), second.widen()]
    }

    /// The nearest values, in one instruction. It needs `compute = 80`.
    #[gpu_only]
    #[inline(always)]
    pub fn narrow(values: [f32; 2]) -> Self {
        let bits;
        macro_rules! round_to {
            ($type:literal) => {
                // SAFETY: it only computes.
                unsafe {
                    asm!(
                        concat!("cvt.rn.", $type, ".f32 {}, {}, {};"),
                        out(reg32) bits, in(reg32) values[1].to_bits(), in(reg32) values[0].to_bits(),
                        options(pure, nomem, nostack)
                    )
                }
            };
        }
        if const { T::IS_BF16 } {
            round_to!("bf16x2")
        } else {
            round_to!("f16x2")
        }
        Self::of_bits(bits)
    }

    /// `self * factor + term`, rounded once.
    #[gpu_only]
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        let bits;
        macro_rules! fma {
            ($type:literal) => {
                // SAFETY: it only computes.
                unsafe {
                    asm!(
                        concat!("fma.rn.", $type, " {}, {}, {}, {};"),
                        out(reg32) bits, in(reg32) self.0, in(reg32) factor.0, in(reg32) term.0,
                        options(pure, nomem, nostack)
                    )
                }
            };
        }
        if const { T::IS_BF16 } {
            fma!("bf16x2")
        } else {
            fma!("f16x2")
        }
        Self::of_bits(bits)
    }
}

// Before compute capability 9.0, `fma` is the only arithmetic on `bf16`. So each operator is one.

impl<T: Half> Add for Pair<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.mul_add(Self::splat(T::of_bits(T::ONE_BITS)), other)
    }
}

impl<T: Half> Sub for Pair<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        other.mul_add(-Self::splat(T::of_bits(T::ONE_BITS)), self)
    }
}

impl<T: Half> Mul for Pair<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        // Adding -0 keeps the sign of a product that is zero.
        self.mul_add(other, Self::of_bits(SIGNS))
    }
}

impl<T: Half> Neg for Pair<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::of_bits(self.0 ^ SIGNS)
    }
}

// SAFETY: it is a `u32`.
unsafe impl<T: Half> Plain for Pair<T> {}

impl<T: Half> WarpShuffleValue for Pair<T> {
    #[inline(always)]
    fn map_words(self, mut change: impl FnMut(u32) -> u32) -> Self {
        Self::of_bits(change(self.0))
    }
}

impl<T: Half> Number for Pair<T> {
    const ZERO: Self = Self::of_bits(0);

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

impl<T: Half + core::fmt::Debug> core::fmt::Debug for Pair<T> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        self.to_array().fmt(formatter)
    }
}
