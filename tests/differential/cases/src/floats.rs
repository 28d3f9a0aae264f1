//! Float operators, and each of `std`'s methods, which need no import. The bounds are those of
//! the CUDA Programming Guide, the larger of `f32`'s and `f64`'s.

/// For the functions that the CPU's `std` computes too roughly to judge another by.
macro_rules! or_libm {
    ($x:ident.$method:ident()) => {{
        #[cfg(target_os = "cuda")]
        let y = $x.$method();
        #[cfg(not(target_os = "cuda"))]
        let y = libm::Libm::<T>::$method($x);
        y
    }};
}

cases! {
    fn operators(a: T, b: T) for T in [f32, f64] {
        a + b, a - b, a * b, a / b, a % b, -a, a % 1.0, a / 3.0, a.recip(),
        [a == b, a != b, a < b, a <= b, a > b, a >= b, !(a < b), !(a >= b)],
        a.partial_cmp(&b).map(|order| order as i8), a.total_cmp(&b),
        if a < b { a } else { b }, if a > b { a } else { b }, if a < 0.0 { -a } else { a },
        // Of two zeros, `min` and `max` may return either.
        a.min(b) + 0.0, a.max(b) + 0.0,
        a.clamp(-1.0, 2.5), a.clamp(0.0, 1.0),
        [a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a.is_sign_negative()],
        a.classify() as u8, a.to_degrees(),
    }

    fn exact_methods(a: T, b: T, c: T) for T in [f32, f64] {
        a.floor(), a.ceil(), a.round(), a.trunc(), a.fract(), a.abs(), a.signum(), a.sqrt(),
        a.copysign(b), a.mul_add(b, c), a.div_euclid(b), a.rem_euclid(b),
    }

    fn functions(a: T) for T in [f32, f64] {
        a.exp() => 2, a.exp2() => 2, a.exp_m1() => 1,
        a.ln() => 1, a.log2() => 1, a.log10() => 2, a.ln_1p() => 1,
        a.sin() => 2, a.cos() => 2, a.sin_cos() => 2, a.tan() => 4,
        a.asin() => 2, a.acos() => 2, a.atan() => 2,
        a.sinh() => 3, a.cosh() => 2, a.tanh() => 2,
        or_libm!(a.asinh()) => 3, { let a = a.abs(); or_libm!(a.acosh()) } => 4, or_libm!(a.atanh()) => 3,
        or_libm!(a.cbrt()) => 1,
    }

    fn functions_of_two(a: T, b: T, n: i8) for T in [f32, f64] {
        a.powf(b) => 4, a.hypot(b) => 3, a.atan2(b) => 3,
        // Two logarithms and a division; up to seven products and a division.
        a.log(b) => 4, a.powi(n as i32 % 8) => 8,
    }
}
