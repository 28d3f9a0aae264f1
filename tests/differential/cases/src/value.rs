//! How operands come out of memory, and how results go back.

use alloc::string::String;
use core::cmp::Ordering;

/// Tells the host which edge values an operand needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer { bits: u32, signed: bool },
    F32,
    F64,
}

pub trait Operand {
    const KIND: Kind;
    fn of_bits(bits: u128) -> Self;
}

/// Receives a case's results, a word at a time.
pub trait Sink {
    /// The words that follow are the value of `expression`.
    fn begin(&mut self, _expression: &'static str, _ulps: u64) {}
    fn push(&mut self, bits: u64, kind: Kind);
}

/// The GPU's sink.
pub struct Words(*mut u64);

impl Words {
    /// # Safety
    ///
    /// There must be room at `start` for every word that is pushed.
    pub unsafe fn at(start: *mut u64) -> Self {
        Self(start)
    }
}

impl Sink for Words {
    #[inline(always)]
    fn push(&mut self, bits: u64, _: Kind) {
        // SAFETY: promised to `at`.
        unsafe {
            *self.0 = bits;
            self.0 = self.0.add(1);
        }
    }
}

/// A result. Every value of one type takes the same number of words.
pub trait Value {
    fn record<S: Sink + ?Sized>(self, sink: &mut S);
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Operand for $type {
            const KIND: Kind = Kind::Integer { bits: <$type>::BITS, signed: <$type>::MIN != 0 };
            fn of_bits(bits: u128) -> Self {
                bits as Self
            }
        }

        impl Value for $type {
            fn record<S: Sink + ?Sized>(self, sink: &mut S) {
                sink.push(self as u64, u64::KIND);
                if <$type>::BITS > 64 {
                    sink.push((self as u128 >> 64) as u64, u64::KIND);
                }
            }
        }
    )*};
}

integers!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);

macro_rules! floats {
    ($($type:ty: $kind:ident),*) => {$(
        impl Operand for $type {
            const KIND: Kind = Kind::$kind;
            fn of_bits(bits: u128) -> Self {
                Self::from_bits(bits as _)
            }
        }

        impl Value for $type {
            fn record<S: Sink + ?Sized>(self, sink: &mut S) {
                sink.push(self.to_bits().into(), Self::KIND);
            }
        }
    )*};
}

floats!(f32: F32, f64: F64);

/// Implements `Value` for a type by another value that stands for it.
macro_rules! recorded_as {
    ($([$($generics:tt)*] $type:ty, |$value:pat_param| $other:expr;)*) => {$(
        impl<$($generics)*> Value for $type {
            fn record<S: Sink + ?Sized>(self, sink: &mut S) {
                let $value = self;
                $other.record(sink)
            }
        }
    )*};
}

recorded_as! {
    [] bool, |value| u8::from(value);
    [] char, |value| u32::from(value);
    [] Ordering, |value| (value as i8);
    [] &str, |text| digest(text.bytes());
    [] String, |text| text.as_str();
    [A: Value + Default] Option<A>, |value| (value.is_some(), value.unwrap_or_default());
    [A: Value, B: Value, C: Value] (A, B, C), |(a, b, c)| (a, (b, c));
}

impl<A: Value, B: Value> Value for (A, B) {
    fn record<S: Sink + ?Sized>(self, sink: &mut S) {
        self.0.record(sink);
        self.1.record(sink);
    }
}

impl<A: Value + Copy, const N: usize> Value for [A; N] {
    fn record<S: Sink + ?Sized>(self, sink: &mut S) {
        self.iter().for_each(|element| element.record(sink));
    }
}

/// One word that depends on every item, and on their order.
pub fn digest<T: Into<u64>>(items: impl IntoIterator<Item = T>) -> u64 {
    let step = |state: u64, item: T| (state ^ item.into()).wrapping_mul(0x0100_0000_01b3);
    items.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// Bytes that follow from `seed`, and that no optimiser foresees.
pub fn bytes<const N: usize>(seed: u64) -> [u8; N] {
    let mut bytes = [0; N];
    fill(&mut bytes, seed);
    bytes
}

// Inlined, its unrolled copies would be most of the PTX.
#[inline(never)]
fn fill(bytes: &mut [u8], mut seed: u64) {
    for byte in bytes {
        seed = seed.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        *byte = (seed >> 56) as u8;
    }
}
