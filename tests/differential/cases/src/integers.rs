//! Integer arithmetic at every width.

fn add_limbs(a: [u32; 4], b: [u32; 4]) -> ([u32; 4], bool) {
    let (mut sum, mut carry) = ([0; 4], false);
    for limb in 0..4 {
        let (partial, first) = a[limb].overflowing_add(b[limb]);
        let (total, second) = partial.overflowing_add(carry.into());
        (sum[limb], carry) = (total, first | second);
    }
    (sum, carry)
}

fn subtract_limbs(a: [u64; 2], b: [u64; 2]) -> ([u64; 2], bool) {
    let (low, borrow) = a[0].overflowing_sub(b[0]);
    let (partial, first) = a[1].overflowing_sub(b[1]);
    let (high, second) = partial.overflowing_sub(borrow.into());
    ([low, high], first || second)
}

fn multiply_limbs(a: [u64; 2], b: [u64; 2]) -> [u64; 4] {
    let mut product = [0; 4];
    for i in 0..2 {
        let mut carry = 0;
        for j in 0..2 {
            let wide = a[i] as u128 * b[j] as u128 + product[i + j] as u128 + carry;
            (product[i + j], carry) = (wide as u64, wide >> 64);
        }
        product[i + 2] = carry as u64;
    }
    product
}

fn halves(x: u128) -> [u64; 2] {
    [x as u64, (x >> 64) as u64]
}

fn quarters(x: u128) -> [u32; 4] {
    [0, 32, 64, 96].map(|shift| (x >> shift) as u32)
}

cases! {
    fn arithmetic(a: T, b: T) for T in [u8, i8, u16, i16, u32, i32, u64, i64, u128, i128] {
        a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(),
        a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_neg(),
        a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b),
        a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b),
        a.checked_div(b), a.checked_rem(b), a.checked_div_euclid(b), a.checked_rem_euclid(b),
        (a / 7, a % 10, a / 16),
        a.checked_pow(b as u32 % 5),
        a.abs_diff(b), a.min(b), a.max(b), a.cmp(&b),
    }

    fn bits(a: T, n: u8) for T in [u8, i8, u16, i16, u32, i32, u64, i64, u128, i128] {
        a.wrapping_shl(n.into()), a.wrapping_shr(n.into()),
        a.checked_shl(n.into()), a.overflowing_shr(n.into()),
        a.rotate_left(n.into()), a.rotate_right(n.into()),
        a.rotate_left(3), a.rotate_right(T::BITS / 2),
        a.count_ones(), a.leading_zeros(), a.trailing_zeros(), a.leading_ones(), a.trailing_ones(),
        a.swap_bytes(), a.reverse_bits(), T::from_be_bytes(a.to_le_bytes()),
    }

    fn signed(a: T) for T in [i8, i16, i32, i64, i128] {
        a.wrapping_abs(), a.checked_abs(), a.saturating_abs(), a.unsigned_abs(),
        a.signum(), a.saturating_neg(),
    }

    fn unsigned(a: T) for T in [u8, u16, u32, u64, u128] {
        a.is_power_of_two(), a.checked_next_power_of_two(),
    }

    fn limbs(a: u128, b: u128) {
        add_limbs(quarters(a), quarters(b)),
        subtract_limbs(halves(a), halves(b)),
        multiply_limbs(halves(a), halves(b)),
        (a as i64 as i128 * b as i64 as i128 >> 64) as i64,
        (a as u64 as u128 * b as u64 as u128) % 0xffff_ffff_0000_0001,
    }
}
