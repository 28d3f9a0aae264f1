//! Enums with data and with niches, unions, odd layouts and volatile access.

use core::num::{NonZeroU8, NonZeroU128};
use core::ptr;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Point,
    Line(u8),
    Box { width: u16, height: u64 },
    Nested(Option<bool>, char),
    Huge(i128),
}

#[inline(never)]
fn shape(x: u64) -> Shape {
    match x % 5 {
        0 => Shape::Point,
        1 => Shape::Line(x as u8),
        2 => Shape::Box {
            width: x as u16,
            height: x >> 3,
        },
        3 => Shape::Nested((x & 8 == 0).then_some(x & 16 == 0), x as u8 as char),
        _ => Shape::Huge(-(x as i128) << 40),
    }
}

#[inline(never)]
fn measure(shape: Shape) -> i128 {
    match shape {
        Shape::Point => -1,
        Shape::Line(length) => length.into(),
        Shape::Box { width, height } => i128::from(width) * i128::from(height),
        Shape::Nested(Some(flag), letter) => flag as i128 + letter as i128,
        Shape::Nested(None, _) => -2,
        Shape::Huge(size) => size,
    }
}

#[derive(Clone, Copy)]
#[repr(i8)]
enum Sign {
    Minus = -100,
    Zero = 0,
    Plus = 100,
}

fn halve(x: u64) -> Result<u64, NonZeroU8> {
    NonZeroU8::new(x as u8 & 3).map_or(Ok(x / 2), Err)
}

#[inline(never)]
fn quarter(x: u64) -> Result<u64, NonZeroU8> {
    halve(halve(x)?)
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed(u8, u64, u16, u128);

#[repr(align(64))]
struct Aligned(u8);

union Bits {
    whole: u64,
    parts: [u16; 4],
}

/// Passes a value through memory.
pub(crate) fn volatile<T: Copy>(value: T) -> T {
    let mut place = core::mem::MaybeUninit::uninit();
    // SAFETY: the place is written before it is read.
    unsafe {
        ptr::write_volatile(place.as_mut_ptr(), value);
        ptr::read_volatile(place.as_ptr())
    }
}

#[inline(never)]
fn opaque<T>(value: T) -> T {
    value
}

cases! {
    fn enums(a: u64, b: u64) {
        measure(shape(a)), shape(a) == shape(b), shape(a).cmp(&shape(b)),
        opaque([Sign::Minus, Sign::Zero, Sign::Plus][a as usize % 3]) as i64,
        quarter(a).unwrap_or_else(|odd| odd.get().into()),
    }

    fn niches(a: u128) {
        opaque(NonZeroU128::new(a)).map(|n| opaque(n).trailing_zeros()),
        opaque([None, Some(None), Some(Some(false)), Some(Some(true))][a as usize % 4]),
        opaque(char::from_u32(a as u32)),
        opaque((a % 2 == 0).then_some(&a)).copied(),
    }

    fn layouts(a: u64, b: u128) {
        {
            let items = volatile([Packed(1, a, 2, b), Packed(3, !a, a as u16, !b)]);
            let item = opaque(items[a as usize % 2]);
            (item.0, item.1, (item.2, item.3))
        },
        {
            let aligned = Aligned(a as u8);
            (volatile(&aligned as *const Aligned as usize) % 64, aligned.0)
        },
        // SAFETY: any bits are four `u16`s.
        unsafe { Bits { whole: a }.parts[b as usize % 4] },
        // SAFETY: four bytes from at most the twelfth lie within sixteen.
        unsafe { b.to_le_bytes().as_ptr().add(a as usize % 13).cast::<u32>().read_unaligned() },
    }

    fn volatile_access(a: u128, x: f32) {
        volatile(a as i8), volatile(a as u16), volatile(a), volatile(x), volatile(a > 9),
        volatile([a as u8, 2, 3]), volatile((a as u8, x)), volatile((a > 9, a)),
        volatile([a, !a]), measure(volatile(shape(a as u64))),
    }
}
