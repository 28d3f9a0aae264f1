//! Plain arithmetic that an optimiser turns into intrinsics, or into integers of odd widths.

use crate::data::volatile;

#[inline(never)]
fn zeros_or_sum(a: i8, b: u16, c: u16) -> u64 {
    let zeros = (a as u16).leading_zeros() as u16;
    (if b > 0xfff9 { b.wrapping_add(c) } else { zeros }).into()
}

cases! {
    fn a_signed_byte_passed_and_widened_twice(a: i8, b: u16) {
        zeros_or_sum(a, b, b >> 3),
    }

    fn the_sign_of_a_magnitude(a: T) for T in [i8, i16, i32, i64] {
        a.wrapping_abs() < 0, (a.wrapping_abs() >> 5).max(-1),
    }

    fn a_negation_shifted_and_added(a: u64, b: i32) {
        (((a >> 7) as i32).wrapping_neg() >> 23).wrapping_add(b),
        (((a >> 9) as i32).wrapping_neg() >> 31) + 126,
        (((a >> 5) as i32).wrapping_neg() as i64).wrapping_add(a as i64),
        (((a >> 3) as i32).wrapping_neg() / 8).wrapping_add(b),
    }

    fn a_negation_that_only_the_driver_sees(a: u64, b: i32) {
        (volatile(((a >> 7) as i32).wrapping_neg()) >> 23).wrapping_add(b),
        (volatile(0i32).wrapping_sub((a >> 9) as i32) >> 21).wrapping_add(b),
        (volatile(-1i32).wrapping_mul((a >> 5) as i32) >> 19).wrapping_add(b),
        (((a >> 3) as i32).wrapping_neg() >> volatile(17u32)).wrapping_add(b),
        (-77 >> (b & 31)) + 1,
    }

    // The respelled `abs` holds a signed shift of its own.
    fn the_magnitude_of_a_negation(a: u64, b: i32) {
        volatile(((a >> 7) as i32).wrapping_neg()).wrapping_abs().wrapping_add(b),
        b.wrapping_sub(volatile(((a >> 9) as i32).wrapping_neg()).wrapping_abs()),
        volatile(0i32).wrapping_sub((a >> 5) as i32).wrapping_abs().wrapping_neg(),
        volatile((a as i64 >> 3).wrapping_neg()).wrapping_abs().wrapping_add(b as i64),
    }

    fn overflow_by_widening(a: i8, b: i8) {
        (a as i32 + b as i32 + 128) as u32 > 255,
        (a as u8 as u32 * b as u8 as u32) > 255,
        (a as i32 + b as i32).clamp(-128, 127) as i8,
        (a as u8 as u32 + b as u8 as u32 + 1) >> 1,
        (a as i32 - b as i32).abs(),
    }

    fn widening_after_a_wrap(a: T) for T in [i8, i16, i32, i64, u8, u32] {
        a.wrapping_add(65) as i32 as i64 * 1001, (a.wrapping_add(65) as i32).wrapping_mul(1001),
        (a.wrapping_sub(3) as i64).wrapping_mul(-12), a.wrapping_add(1) as i128 * 10,
        (a.wrapping_add(7) as i64) << 3, (a.wrapping_mul(3) as i64).wrapping_add(5),
    }

    fn narrowing_after_a_wide_call(a: u16, b: u32) {
        (((a as i128).wrapping_abs() as i16).wrapping_add(4095) as i8 >> 2).saturating_add(45),
        (((b as i128).rotate_left(27).min(1 << 98) as i8).wrapping_add(95).rotate_left(5) as i16) * 95,
    }

    fn counting_loops(a: T) for T in [u8, u32, u128] {
        {
            let (mut rest, mut ones) = (a, 0u32);
            while rest != 0 {
                rest &= rest - 1;
                ones += 1;
            }
            ones
        },
        {
            let (mut rest, mut length) = (a, 0u32);
            while rest != 0 {
                rest >>= 1;
                length += 1;
            }
            length
        },
    }

    fn closed_forms(n: u8, step: u64) {
        (0..n as u64).fold(0u64, |sum, i| sum.wrapping_add(i.wrapping_mul(step))),
        (0..n as u64).map(|i| i * i * i).sum::<u64>(),
        (0..n as u128).map(|i| i * i).sum::<u128>(),
        (0..=n).fold(0u8, |sum, i| sum.wrapping_add(i.wrapping_mul(i))),
    }

    fn bit_fields(a: T, n: u8) for T in [u32, i32, u64, i64] {
        (a >> 5) & 0x7ff, (a >> (T::BITS - 4)) & 0xff, (a << 7) >> 11, (a & 0xff0) >> 6,
        (a >> (T::BITS - 4)) as i8, (a >> 12) as i16 as T,
        (a >> (n as u32 % T::BITS)) & 0xf,
        (a as i16 as T).wrapping_mul(n as T), (a as u16 as T) << 15, (a as i32 as i64) << 31,
        (a as u32 as u64).wrapping_mul(-3i64 as u64),
    }

    fn rotation_by_shifts(a: u64, n: u32) {
        a << (n & 63) | a >> (n.wrapping_neg() & 63),
    }

    fn odd_arrays(a: u128, b: u128) {
        first::<3>(a) == first(b), first::<5>(a) == first(b), first::<7>(a) == first(b),
        first::<9>(a) == first(b), first::<15>(a) == first(b), first::<3>(a).cmp(&first(b)),
        reversed::<3>(a), reversed::<6>(a), reversed::<12>(a),
        {
            let [r, g, b] = first(a);
            u32::from_be_bytes([0, r, g, b])
        },
    }

    fn wide_match(a: u128) {
        match a {
            0 => 10u8,
            1 | 2 => 11,
            0x1_0000_0000_0000_0000 => 12,
            0x1_0000_0000_0000_0001..=0xffff_ffff_ffff_ffff_ffff => 13,
            u128::MAX => 14,
            _ => 15,
        },
        match a as u8 % 6 {
            0 => [1u8, 2, 3],
            1 => [4, 5, 6],
            2 => [9, 8, 7],
            3 => [0, 255, 0],
            _ => [7; 3],
        },
        match a as u8 % 5 {
            0 => u128::MAX / 3,
            1 => 1 << 100,
            2 => 77,
            3 => u128::MAX,
            _ => 5 << 64,
        },
    }
}

fn first<const N: usize>(x: u128) -> [u8; N] {
    x.to_le_bytes()[..N].try_into().unwrap()
}

fn reversed<const N: usize>(x: u128) -> [u8; N] {
    let mut bytes = first::<N>(x);
    bytes.reverse();
    bytes
}
