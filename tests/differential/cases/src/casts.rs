//! Every `as` between numbers, and the checked conversions.

cases! {
    fn cast(a: T) for T in [u8, i8, u16, i16, u32, i32, u64, i64, u128, i128, usize, isize, f32, f64] {
        a as u8, a as i8, a as u16, a as i16, a as u32, a as i32, a as u64, a as i64,
        a as u128, a as i128, a as usize, a as isize, a as f32, a as f64,
    }

    fn convert(a: T) for T in [i16, u32, i64, i128] {
        u8::try_from(a).ok(), i8::try_from(a).ok(), i32::try_from(a).ok(), u64::try_from(a).ok(),
        (a > 5) as i8, (a > 5) as u128, (a > 5) as u8 as f32, -((a > 5) as i32) as f64,
        a as u8 as char, char::from_u32(a as u32),
    }

    fn half_precision(a: f32) {
        cuda_std::f16::from_f32(a).to_f32(),
        cuda_std::bf16::from_f32(a).to_f32(),
    }
}
