//! Overflow checks at the widths for which NVVM IR has no intrinsic. Each gives `(result, overflowed)`.

use crate::builder::Builder;
use crate::llvm::Value;
use rustc_codegen_ssa::common::IntPredicate::*;
use rustc_codegen_ssa::traits::*;

type Checked<'ll> = (&'ll Value, &'ll Value);

impl<'ll> Builder<'_, 'll, '_> {
    pub(crate) fn checked(
        &mut self,
        op: OverflowOp,
        signed: bool,
        lhs: &'ll Value,
        rhs: &'ll Value,
    ) -> Checked<'ll> {
        match (self.int_width(self.val_ty(lhs)), op) {
            (8, _) => self.checked_8(op, signed, lhs, rhs),
            (128, OverflowOp::Mul) if signed => self.checked_signed_product_128(lhs, rhs),
            (128, OverflowOp::Mul) => self.checked_product_128(lhs, rhs),
            (128, _) => self.checked_sum_128(op, signed, lhs, rhs),
            (bits, _) => {
                let name = match op {
                    OverflowOp::Add => "add",
                    OverflowOp::Sub => "sub",
                    OverflowOp::Mul => "mul",
                };
                let sign = if signed { 's' } else { 'u' };
                let pair = self.call_intrinsic(
                    &format!("llvm.{sign}{name}.with.overflow.i{bits}"),
                    &[lhs, rhs],
                );
                (self.extract_value(pair, 0), self.extract_value(pair, 1))
            }
        }
    }

    /// Works in the upper byte of 16 bits, which overflow exactly when that byte does.
    fn checked_8(
        &mut self,
        op: OverflowOp,
        signed: bool,
        lhs: &'ll Value,
        rhs: &'ll Value,
    ) -> Checked<'ll> {
        let eight = self.const_i16(8);
        let [lhs, rhs] = [lhs, rhs].map(|value| self.intcast(value, self.type_i16(), signed));
        let lhs = self.shl(lhs, eight);
        let rhs = if let OverflowOp::Mul = op {
            rhs
        } else {
            self.shl(rhs, eight)
        };
        let (wide, overflowed) = self.checked(op, signed, lhs, rhs);
        let result = self.lshr(wide, eight);
        (self.trunc(result, self.type_i8()), overflowed)
    }

    fn checked_sum_128(
        &mut self,
        op: OverflowOp,
        signed: bool,
        lhs: &'ll Value,
        rhs: &'ll Value,
    ) -> Checked<'ll> {
        let (result, went_down) = if let OverflowOp::Add = op {
            let sum = self.add(lhs, rhs);
            (
                sum,
                self.icmp(if signed { IntSLT } else { IntULT }, sum, lhs),
            )
        } else {
            let difference = self.sub(lhs, rhs);
            (
                difference,
                self.icmp(if signed { IntSGT } else { IntUGT }, difference, lhs),
            )
        };
        // The result moves the other way from `lhs` just when `rhs` is negative, or on overflow.
        let expected = if signed {
            self.is_negative(rhs)
        } else {
            self.const_bool(false)
        };
        (result, self.xor(went_down, expected))
    }

    fn checked_product_128(&mut self, lhs: &'ll Value, rhs: &'ll Value) -> Checked<'ll> {
        let [zero, half, mask] =
            [0, 64, u64::MAX].map(|value| self.const_uint(self.type_i128(), value));
        let [(a_high, a_low), (b_high, b_low)] =
            [lhs, rhs].map(|value| (self.lshr(value, half), self.and(value, mask)));
        let [a_is_long, b_is_long] = [a_high, b_high].map(|high| self.icmp(IntNE, high, zero));
        let both_are_long = self.and(a_is_long, b_is_long);
        // Otherwise one cross product is zero, and this sum fits in 128 bits.
        let [low, first, second] =
            [(a_low, b_low), (a_high, b_low), (a_low, b_high)].map(|(a, b)| self.mul(a, b));
        let carry = self.lshr(low, half);
        let cross = self.add(first, second);
        let upper = self.add(cross, carry);
        let too_large = self.icmp(IntUGT, upper, mask);
        (self.mul(lhs, rhs), self.or(both_are_long, too_large))
    }

    fn checked_signed_product_128(&mut self, lhs: &'ll Value, rhs: &'ll Value) -> Checked<'ll> {
        let [(a, a_is_negative), (b, b_is_negative)] = [lhs, rhs].map(|value| {
            let (negative, negated) = (self.is_negative(value), self.neg(value));
            (self.select(negative, negated, value), negative)
        });
        let (magnitude, overflowed) = self.checked_product_128(a, b);
        let negative = self.xor(a_is_negative, b_is_negative);
        let [max, min] = [i128::MAX, i128::MIN]
            .map(|bound| self.const_uint_big(self.type_i128(), bound as u128));
        let limit = self.select(negative, min, max);
        let too_large = self.icmp(IntUGT, magnitude, limit);
        (self.mul(lhs, rhs), self.or(overflowed, too_large))
    }

    pub(crate) fn is_negative(&mut self, value: &'ll Value) -> &'ll Value {
        self.icmp(IntSLT, value, self.const_null(self.val_ty(value)))
    }
}
