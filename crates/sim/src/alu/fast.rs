//! Vector code for the forms that kernels spend their time in. Each gives the same bits as its row.

use super::vector::{Operand, VectorRun, if_supported, lanewise, set_predicate};
use super::{Run, Slots};
use crate::registers::{Mask, Registers, WARP};

pub(super) fn find(mnemonic: &str, results: usize) -> Option<Run> {
    if results != 1 {
        return None;
    }
    let families = [integer, bits, float, comparison, conversion];
    predicate(mnemonic).or_else(|| if_supported(families.iter().find_map(|find| find(mnemonic))?))
}

/// Two sources and a result of one type.
macro_rules! binary {
    ($ty:ty, $operation:expr) => {
        lanewise!(|a: $ty, b: $ty| -> $ty { $operation(a, b) })
    };
}

fn predicate(mnemonic: &str) -> Option<Run> {
    fn logic(
        registers: &mut Registers,
        slots: &Slots,
        mask: Mask,
        sources: usize,
        operation: impl Fn(Mask, Mask) -> Mask,
    ) {
        let [a, b] = [1, sources].map(|source| registers.predicates[slots[source] as usize]);
        set_predicate(registers, slots[0], operation(a, b), mask);
    }
    Some(match mnemonic {
        "mov.pred" => |registers, slots, mask| logic(registers, slots, mask, 1, |a, _| a),
        "not.pred" => |registers, slots, mask| logic(registers, slots, mask, 1, |a, _| !a),
        "and.pred" => |registers, slots, mask| logic(registers, slots, mask, 2, |a, b| a & b),
        "or.pred" => |registers, slots, mask| logic(registers, slots, mask, 2, |a, b| a | b),
        "xor.pred" => |registers, slots, mask| logic(registers, slots, mask, 2, |a, b| a ^ b),
        _ => return None,
    })
}

fn integer(mnemonic: &str) -> Option<VectorRun> {
    Some(match mnemonic {
        "add.s16" => binary!(i16, i16::wrapping_add),
        "add.s32" | "add.u32" => binary!(u32, u32::wrapping_add),
        "add.s64" | "add.u64" => binary!(u64, u64::wrapping_add),
        "sub.s16" => binary!(i16, i16::wrapping_sub),
        "sub.s32" | "sub.u32" => binary!(u32, u32::wrapping_sub),
        "sub.s64" | "sub.u64" => binary!(u64, u64::wrapping_sub),
        "mul.lo.s16" => binary!(i16, i16::wrapping_mul),
        "mul.lo.s32" | "mul.lo.u32" => binary!(u32, u32::wrapping_mul),
        "mul.lo.s64" | "mul.lo.u64" => binary!(u64, u64::wrapping_mul),
        "mul.hi.u32" => binary!(u32, |a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "mul.hi.s32" => binary!(i32, |a, b| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "mul.hi.u64" => binary!(u64, |a, b| ((u128::from(a) * u128::from(b)) >> 64) as u64),
        "mul.wide.u16" => lanewise!(|a: u16, b: u16| -> u32 { u32::from(a) * u32::from(b) }),
        "mul.wide.u32" => lanewise!(|a: u32, b: u32| -> u64 { u64::from(a) * u64::from(b) }),
        "mul.wide.s32" => lanewise!(|a: i32, b: i32| -> i64 { i64::from(a) * i64::from(b) }),
        "mad.lo.s32" | "mad.lo.u32" => {
            lanewise!(|a: u32, b: u32, c: u32| -> u32 { a.wrapping_mul(b).wrapping_add(c) })
        }
        "mad.lo.s64" | "mad.lo.u64" => {
            lanewise!(|a: u64, b: u64, c: u64| -> u64 { a.wrapping_mul(b).wrapping_add(c) })
        }
        "mad.wide.u32" => {
            lanewise!(|a: u32, b: u32, c: u64| -> u64 {
                c.wrapping_add(u64::from(a) * u64::from(b))
            })
        }
        "mad.wide.s32" => {
            lanewise!(|a: i32, b: i32, c: i64| -> i64 {
                c.wrapping_add(i64::from(a) * i64::from(b))
            })
        }
        "div.u32" => binary!(u32, |a: u32, b| a.checked_div(b).unwrap_or(u32::MAX)),
        "rem.u32" => binary!(u32, |a: u32, b| a.checked_rem(b).unwrap_or(u32::MAX)),
        "div.u64" => binary!(u64, |a: u64, b| a.checked_div(b).unwrap_or(u64::MAX)),
        "rem.u64" => binary!(u64, |a: u64, b| a.checked_rem(b).unwrap_or(u64::MAX)),
        "div.s32" => binary!(i32, |a: i32, b| if b == 0 { -1 } else { a.wrapping_div(b) }),
        "rem.s32" => binary!(i32, |a: i32, b| if b == 0 { -1 } else { a.wrapping_rem(b) }),
        "neg.s32" => lanewise!(|a: i32| -> i32 { a.wrapping_neg() }),
        "neg.s64" => lanewise!(|a: i64| -> i64 { a.wrapping_neg() }),
        "abs.s32" => lanewise!(|a: i32| -> i32 { a.wrapping_abs() }),
        "min.u16" => binary!(u16, u16::min),
        "min.u32" => binary!(u32, u32::min),
        "min.s32" => binary!(i32, i32::min),
        "min.u64" => binary!(u64, u64::min),
        "min.s64" => binary!(i64, i64::min),
        "max.u16" => binary!(u16, u16::max),
        "max.u32" => binary!(u32, u32::max),
        "max.s32" => binary!(i32, i32::max),
        "max.u64" => binary!(u64, u64::max),
        "max.s64" => binary!(i64, i64::max),
        _ => return None,
    })
}

fn bits(mnemonic: &str) -> Option<VectorRun> {
    use std::ops::{BitAnd, BitOr, BitXor};
    Some(match mnemonic {
        "mov.b16" | "mov.u16" => lanewise!(|a: u16| -> u16 { a }),
        "mov.b32" | "mov.u32" | "mov.s32" | "mov.f32" => lanewise!(|a: u32| -> u32 { a }),
        "mov.b64" | "mov.u64" | "mov.s64" | "mov.f64" => lanewise!(|a: u64| -> u64 { a }),
        "selp.b16" | "selp.u16" => {
            lanewise!(|a: u16, b: u16, first: bool| -> u16 { if first { a } else { b } })
        }
        "selp.b32" | "selp.u32" | "selp.s32" | "selp.f32" => {
            lanewise!(|a: u32, b: u32, first: bool| -> u32 { if first { a } else { b } })
        }
        "selp.b64" | "selp.u64" | "selp.s64" | "selp.f64" => {
            lanewise!(|a: u64, b: u64, first: bool| -> u64 { if first { a } else { b } })
        }
        "and.b16" => binary!(u16, u16::bitand),
        "and.b32" => binary!(u32, u32::bitand),
        "and.b64" => binary!(u64, u64::bitand),
        "or.b16" => binary!(u16, u16::bitor),
        "or.b32" => binary!(u32, u32::bitor),
        "or.b64" => binary!(u64, u64::bitor),
        "xor.b32" => binary!(u32, u32::bitxor),
        "xor.b64" => binary!(u64, u64::bitxor),
        "not.b32" => lanewise!(|a: u32| -> u32 { !a }),
        "not.b64" => lanewise!(|a: u64| -> u64 { !a }),
        "shl.b16" => lanewise!(|a: u32, by: u32| -> u16 { a.unbounded_shl(by) as u16 }),
        "shl.b32" => binary!(u32, u32::unbounded_shl),
        "shl.b64" => lanewise!(|a: u64, by: u32| -> u64 { a.unbounded_shl(by) }),
        "shr.u16" => lanewise!(|a: u16, by: u32| -> u32 { u32::from(a).unbounded_shr(by) }),
        "shr.u32" | "shr.b32" => binary!(u32, u32::unbounded_shr),
        "shr.u64" | "shr.b64" => lanewise!(|a: u64, by: u32| -> u64 { a.unbounded_shr(by) }),
        "shr.s32" => lanewise!(|a: i32, by: u32| -> i32 { a >> by.min(31) }),
        "shr.s64" => lanewise!(|a: i64, by: u32| -> i64 { a >> by.min(63) }),
        "shf.l.wrap.b32" => {
            lanewise!(|a: u32, b: u32, by: u32| -> u32 { b << (by % 32) | a >> 1 >> (!by % 32) })
        }
        "bfe.u32" => lanewise!(|a: u32, start: u8, length: u8| -> u32 {
            a.unbounded_shr(start.into()) & !u32::MAX.unbounded_shl(length.into())
        }),
        "popc.b32" => lanewise!(|a: u32| -> u32 { a.count_ones() }),
        _ => return None,
    })
}

/// An `f64` NaN carries a payload, which the general code works out.
macro_rules! double {
    (|$($source:ident),*| $body:expr) => {
        lanewise!(|$($source: f64),*| -> f64 { $body } unless f64::is_nan)
    };
}

/// Of equal values the bits are merged, which puts -0 below +0.
macro_rules! extreme {
    ($ty:ty, $a:ident $beats:tt $b:ident, $merge:tt) => {{
        let tied = <$ty>::from_bits($a.to_bits() $merge $b.to_bits());
        let better = if ($a $beats $b) | $b.is_nan() { $a } else { $b };
        if $a == $b { tied } else { better }
    }};
}

fn float(mnemonic: &str) -> Option<VectorRun> {
    Some(match mnemonic {
        "add.f32" | "add.rn.f32" => binary!(f32, |a, b| a + b),
        "sub.f32" | "sub.rn.f32" => binary!(f32, |a, b| a - b),
        "mul.f32" | "mul.rn.f32" => binary!(f32, |a, b| a * b),
        "div.rn.f32" | "div.full.f32" => binary!(f32, |a, b| a / b),
        "fma.rn.f32" | "mad.rn.f32" => {
            lanewise!(|a: f32, b: f32, c: f32| -> f32 { a.mul_add(b, c) })
        }
        "rcp.rn.f32" | "rcp.approx.f32" => lanewise!(|a: f32| -> f32 { a.recip() }),
        "sqrt.rn.f32" | "sqrt.approx.f32" => lanewise!(|a: f32| -> f32 { a.sqrt() }),
        "neg.f32" => lanewise!(|a: f32| -> f32 { -a }),
        "abs.f32" => lanewise!(|a: f32| -> f32 { a.abs() }),
        "min.f32" => lanewise!(|a: f32, b: f32| -> f32 { extreme!(f32, a < b, |) }),
        "max.f32" => lanewise!(|a: f32, b: f32| -> f32 { extreme!(f32, a > b, &) }),
        "add.f64" | "add.rn.f64" => double!(|a, b| a + b),
        "sub.f64" | "sub.rn.f64" => double!(|a, b| a - b),
        "mul.f64" | "mul.rn.f64" => double!(|a, b| a * b),
        "div.rn.f64" => double!(|a, b| a / b),
        "fma.rn.f64" | "mad.rn.f64" => double!(|a, b, c| a.mul_add(b, c)),
        "sqrt.rn.f64" => double!(|a| a.sqrt()),
        "neg.f64" => double!(|a| -a),
        "abs.f64" => double!(|a| a.abs()),
        "min.f64" => double!(|a, b| extreme!(f64, a < b, |)),
        "max.f64" => double!(|a, b| extreme!(f64, a > b, &)),
        _ => return None,
    })
}

/// The comparisons that integers and floats share.
macro_rules! ordered {
    ($ty:ty, $comparison:expr) => {
        match $comparison {
            "lt" => lanewise!(|a: $ty, b: $ty| -> bool { a < b }),
            "le" => lanewise!(|a: $ty, b: $ty| -> bool { a <= b }),
            "gt" => lanewise!(|a: $ty, b: $ty| -> bool { a > b }),
            "ge" => lanewise!(|a: $ty, b: $ty| -> bool { a >= b }),
            _ => return None,
        }
    };
}

macro_rules! floating {
    ($ty:ty, $comparison:expr) => {
        match $comparison {
            "eq" => lanewise!(|a: $ty, b: $ty| -> bool { a == b }),
            "neu" => lanewise!(|a: $ty, b: $ty| -> bool { a != b }),
            "ltu" => lanewise!(|a: $ty, b: $ty| -> bool { !a.ge(&b) }),
            "leu" => lanewise!(|a: $ty, b: $ty| -> bool { !a.gt(&b) }),
            "gtu" => lanewise!(|a: $ty, b: $ty| -> bool { !a.le(&b) }),
            "geu" => lanewise!(|a: $ty, b: $ty| -> bool { !a.lt(&b) }),
            other => ordered!($ty, other),
        }
    };
}

fn comparison(mnemonic: &str) -> Option<VectorRun> {
    Some(match mnemonic.strip_prefix("setp.")?.split_once('.')? {
        ("eq", "b16" | "u16" | "s16") => lanewise!(|a: u16, b: u16| -> bool { a == b }),
        ("ne", "b16" | "u16" | "s16") => lanewise!(|a: u16, b: u16| -> bool { a != b }),
        ("eq", "b32" | "u32" | "s32") => lanewise!(|a: u32, b: u32| -> bool { a == b }),
        ("ne", "b32" | "u32" | "s32") => lanewise!(|a: u32, b: u32| -> bool { a != b }),
        ("eq", "b64" | "u64" | "s64") => lanewise!(|a: u64, b: u64| -> bool { a == b }),
        ("ne", "b64" | "u64" | "s64") => lanewise!(|a: u64, b: u64| -> bool { a != b }),
        (comparison, "u16") => ordered!(u16, comparison),
        (comparison, "s16") => ordered!(i16, comparison),
        (comparison, "u32") => ordered!(u32, comparison),
        (comparison, "s32") => ordered!(i32, comparison),
        (comparison, "u64") => ordered!(u64, comparison),
        (comparison, "s64") => ordered!(i64, comparison),
        (comparison, "f32") => floating!(f32, comparison),
        (comparison, "f64") => floating!(f64, comparison),
        _ => return None,
    })
}

macro_rules! cast {
    ($from:ty => $to:ty) => {
        lanewise!(|a: $from| -> $to { a as $to })
    };
}

fn conversion(mnemonic: &str) -> Option<VectorRun> {
    Some(match mnemonic.strip_prefix("cvt.")? {
        "u64.u32" | "s64.u32" => cast!(u32 => u64),
        "s64.s32" | "u64.s32" => cast!(i32 => i64),
        "u32.u64" | "s32.s64" | "u32.s64" | "s32.u64" => cast!(u64 => u32),
        "u32.u16" | "u16.u32" => cast!(u16 => u32),
        "s32.s16" | "s16.s32" => cast!(i16 => i32),
        "u32.u8" | "u16.u8" => cast!(u8 => u32),
        "s32.s8" | "s16.s8" => cast!(i8 => i32),
        "u64.u16" => cast!(u16 => u64),
        "u64.u8" => cast!(u8 => u64),
        "u16.u64" => cast!(u64 => u16),
        "rn.f32.u16" => cast!(u16 => f32),
        "rn.f32.u32" => cast!(u32 => f32),
        "rn.f32.s32" => cast!(i32 => f32),
        "rn.f64.u32" => cast!(u32 => f64),
        "rn.f64.s32" => cast!(i32 => f64),
        "rzi.u32.f32" => cast!(f32 => u32),
        "rzi.s32.f32" => cast!(f32 => i32),
        "rni.f32.f32" => lanewise!(|a: f32| -> f32 { a.round_ties_even() }),
        "rzi.f32.f32" => lanewise!(|a: f32| -> f32 { a.trunc() }),
        "rmi.f32.f32" => lanewise!(|a: f32| -> f32 { a.floor() }),
        "f64.f32" => lanewise!(|a: f32| -> f64 { a.into() } unless f64::is_nan),
        "rn.f32.f64" => lanewise!(|a: f64| -> f32 { a as f32 } unless f32::is_nan),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::super::{instruction_forms, table};
    use super::*;

    /// Few enough values that lanes often compare equal.
    fn random_bits(random: &mut fastrand::Rng, width: u32) -> u64 {
        let sign = u64::from(random.bool()) << (width - 1);
        let infinity = if width == 64 { 0x7ff << 52 } else { 0xff << 23 };
        match random.u32(..64) {
            0..16 => sign | random.u64(..2),
            16..24 => random.u64(..70),
            24..28 => sign | infinity,
            28..32 => u64::MAX >> random.u32(..2),
            _ => random.u64(..),
        }
    }

    #[test]
    fn vector_code_matches_the_general_code_under_any_mask_and_aliasing() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for listed in instruction_forms() {
            let (mnemonic, results) = (&listed.mnemonic, listed.results.len());
            let Some(fast) = find(mnemonic, results) else {
                continue;
            };
            let form = table::find(mnemonic, results, listed.sources.len()).unwrap();
            for round in 0..200 {
                let mut expected = Registers {
                    narrow: vec![Default::default(); 4],
                    wide: vec![Default::default(); 4],
                    predicates: (0..4).map(|_| random.u32(..)).collect(),
                    carry: 0,
                };
                for (narrow, wide) in expected.narrow.iter_mut().zip(&mut expected.wide) {
                    narrow.0.fill_with(|| random_bits(&mut random, 32) as u32);
                    wide.0.fill_with(|| random_bits(&mut random, 64));
                    if round % 4 < 2 {
                        // A warp with no `f64` NaN stays in the vector code.
                        wide.0.iter_mut().for_each(|bits| *bits &= !(1 << 53));
                    }
                }
                let mut slots: Slots = std::array::from_fn(|_| random.u32(..4));
                slots[5] = form.modifiers;
                let mask = if round % 2 == 0 {
                    Mask::MAX
                } else {
                    random.u32(..)
                };
                let mut found = expected.clone();
                (form.run)(&mut expected, &slots, mask);
                fast(&mut found, &slots, mask);
                let result = |registers: &Registers| {
                    let slot = slots[0] as usize;
                    (
                        registers.narrow[slot].0,
                        registers.wide[slot].0,
                        registers.predicates[slot],
                    )
                };
                assert_eq!(result(&found), result(&expected), "{mnemonic}");
            }
            compared += 1;
        }
        assert!(compared > 0);
    }
}
