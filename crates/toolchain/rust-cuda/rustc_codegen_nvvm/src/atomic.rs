//! `core::sync::atomic`, as inline PTX that is atomic among the threads of one GPU.
//!
//! NVVM IR has no atomic load or store, and ignores the ordering of the other operations.

use crate::asm::inline_asm_call;
use crate::builder::Builder;
use crate::llvm::{Type, Value};
use rustc_abi::Align;
use rustc_codegen_ssa::common::{AtomicRmwBinOp, IntPredicate, SynchronizationScope};
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::AtomicOrdering;

/// Which way an access can order others.
#[derive(Clone, Copy)]
enum Access {
    Load,
    Store,
    Update,
}

impl<'ll> Builder<'_, 'll, '_> {
    fn ptx(&mut self, text: &str, result: &'ll Type, inputs: &[&'ll Value]) -> &'ll Value {
        let class = |ty| match ty {
            _ if ty == self.type_i16() => "h,",
            _ if ty == self.type_i32() => "r,",
            _ => "l,",
        };
        let mut constraints = if result == self.type_void() {
            String::new()
        } else {
            format!("={}", class(result))
        };
        constraints.extend(inputs.iter().map(|&input| class(self.val_ty(input))));
        constraints += "~{memory}";
        inline_asm_call(self, text, &constraints, inputs, result, true).unwrap()
    }

    /// The instruction's qualifier. A sequentially consistent access also gets a fence before it.
    fn semantics(&mut self, order: AtomicOrdering, access: Access) -> &'static str {
        use AtomicOrdering::*;
        if let SeqCst = order {
            self.ptx_fence(order, SynchronizationScope::CrossThread);
        }
        match (order, access) {
            (Relaxed, _) => "relaxed",
            (Acquire, _) | (_, Access::Load) => "acquire",
            (Release, _) | (_, Access::Store) => "release",
            (_, Access::Update) => "acq_rel",
        }
    }

    pub(crate) fn ptx_fence(&mut self, order: AtomicOrdering, scope: SynchronizationScope) {
        let text = match (scope, order) {
            (SynchronizationScope::SingleThread, _) => "",
            (_, AtomicOrdering::SeqCst) => "fence.sc.gpu;",
            _ => "fence.acq_rel.gpu;",
        };
        self.ptx(text, self.type_void(), &[]);
    }

    /// PTX has no atomic access to the stack, which no other thread can see anyway. There, this
    /// reads the value and stores what `update` makes of it. Returns the old value.
    fn unless_local(
        &mut self,
        ty: &'ll Type,
        address: &'ll Value,
        update: &dyn Fn(&mut Self, &'ll Value) -> Option<&'ll Value>,
        atomic: &dyn Fn(&mut Self) -> &'ll Value,
    ) -> &'ll Value {
        let [local, other, done] =
            ["local", "atomic", "done"].map(|name| self.append_sibling_block(name));
        let is_local = self.call_intrinsic("llvm.nvvm.isspacep.local", &[address]);
        self.cond_br(is_local, local, other);

        self.move_to(local);
        let align = Align::from_bits(self.int_width(ty)).unwrap();
        let old = self.load(ty, address, align);
        if let Some(new) = update(self, old) {
            self.store(new, address, align);
        }
        self.br(done);

        self.move_to(other);
        let (result, end) = (atomic(self), self.llbb());
        self.br(done);
        self.move_to(done);
        self.phi(ty, &[old, result], &[local, end])
    }

    /// The instructions work on integers.
    fn integer(&mut self, value: &'ll Value) -> &'ll Value {
        if self.val_ty(value) == self.type_ptr() {
            self.ptrtoint(value, self.type_isize())
        } else {
            value
        }
    }

    fn pointer_if(&mut self, is_pointer: bool, value: &'ll Value) -> &'ll Value {
        if is_pointer {
            self.inttoptr(value, self.type_ptr())
        } else {
            value
        }
    }

    pub(crate) fn ptx_load(
        &mut self,
        ty: &'ll Type,
        address: &'ll Value,
        order: AtomicOrdering,
    ) -> &'ll Value {
        let is_pointer = ty == self.type_ptr();
        let ty = if is_pointer { self.type_isize() } else { ty };
        let value = self.unless_local(ty, address, &|_, _| None, &|bx| {
            bx.load_atomically(ty, address, order)
        });
        self.pointer_if(is_pointer, value)
    }

    fn load_atomically(
        &mut self,
        ty: &'ll Type,
        address: &'ll Value,
        order: AtomicOrdering,
    ) -> &'ll Value {
        let (bits, semantics) = (self.int_width(ty), self.semantics(order, Access::Load));
        // PTX has no 8-bit registers.
        let value = self.ptx(
            &format!("ld.{semantics}.gpu.u{bits} $0, [$1];"),
            self.type_ix(bits.max(16)),
            &[address],
        );
        self.intcast(value, ty, false)
    }

    pub(crate) fn ptx_store(
        &mut self,
        value: &'ll Value,
        address: &'ll Value,
        order: AtomicOrdering,
    ) {
        let value = self.integer(value);
        self.unless_local(self.val_ty(value), address, &|_, _| Some(value), &|bx| {
            bx.store_atomically(value, address, order);
            value
        });
    }

    fn store_atomically(&mut self, value: &'ll Value, address: &'ll Value, order: AtomicOrdering) {
        let (bits, semantics) = (
            self.int_width(self.val_ty(value)),
            self.semantics(order, Access::Store),
        );
        let value = self.intcast(value, self.type_ix(bits.max(16)), false);
        self.ptx(
            &format!("st.{semantics}.gpu.u{bits} [$0], $1;"),
            self.type_void(),
            &[address, value],
        );
    }

    /// Returns the old value and whether it was replaced, as LLVM's `cmpxchg` does.
    pub(crate) fn ptx_compare_exchange(
        &mut self,
        address: &'ll Value,
        expected: &'ll Value,
        new: &'ll Value,
        success: AtomicOrdering,
        failure: AtomicOrdering,
    ) -> (&'ll Value, &'ll Value) {
        use AtomicOrdering::*;
        let order = match (success, failure) {
            (_, SeqCst) | (Relaxed, _) => failure,
            (Release, Acquire) => AcqRel,
            _ => success,
        };
        let is_pointer = self.val_ty(new) == self.type_ptr();
        let (expected, new) = (self.integer(expected), self.integer(new));
        let ty = self.val_ty(new);
        let update = |bx: &mut Self, old| {
            let equal = bx.icmp(IntPredicate::IntEQ, old, expected);
            bx.select(equal, new, old)
        };
        let old = self.unless_local(
            ty,
            address,
            &|bx, old| Some(update(bx, old)),
            &|bx| match bx.int_width(ty) {
                bits @ (32 | 64) => {
                    let semantics = bx.semantics(order, Access::Update);
                    bx.ptx(
                        &format!("atom.{semantics}.gpu.cas.b{bits} $0, [$1], $2, $3;"),
                        ty,
                        &[address, expected, new],
                    )
                }
                _ => bx.update_in_loop(ty, address, order, &update),
            },
        );
        let replaced = self.icmp(IntPredicate::IntEQ, old, expected);
        (self.pointer_if(is_pointer, old), replaced)
    }

    pub(crate) fn ptx_update(
        &mut self,
        op: AtomicRmwBinOp,
        address: &'ll Value,
        value: &'ll Value,
        order: AtomicOrdering,
        is_pointer: bool,
    ) -> &'ll Value {
        use AtomicRmwBinOp::*;
        let value = self.integer(value);
        let ty = self.val_ty(value);
        let bits = self.int_width(ty);
        let instruction = match op {
            _ if bits < 32 => None,
            AtomicNand => None,
            AtomicXchg => Some("exch.b"),
            AtomicAdd | AtomicSub => Some("add.u"),
            AtomicAnd => Some("and.b"),
            AtomicOr => Some("or.b"),
            AtomicXor => Some("xor.b"),
            AtomicMax => Some("max.s"),
            AtomicMin => Some("min.s"),
            AtomicUMax => Some("max.u"),
            AtomicUMin => Some("min.u"),
        };
        let update = |bx: &mut Self, old| {
            let mut keep_if = |comparison| {
                let keep = bx.icmp(comparison, old, value);
                bx.select(keep, old, value)
            };
            match op {
                AtomicMax => keep_if(IntPredicate::IntSGT),
                AtomicMin => keep_if(IntPredicate::IntSLT),
                AtomicUMax => keep_if(IntPredicate::IntUGT),
                AtomicUMin => keep_if(IntPredicate::IntULT),
                AtomicXchg => value,
                AtomicAdd => bx.add(old, value),
                AtomicSub => bx.sub(old, value),
                AtomicAnd => bx.and(old, value),
                AtomicOr => bx.or(old, value),
                AtomicXor => bx.xor(old, value),
                AtomicNand => {
                    let both = bx.and(old, value);
                    bx.not(both)
                }
            }
        };
        let old =
            self.unless_local(
                ty,
                address,
                &|bx, old| Some(update(bx, old)),
                &|bx| match instruction {
                    Some(instruction) => {
                        let value = if let AtomicSub = op {
                            bx.neg(value)
                        } else {
                            value
                        };
                        let semantics = bx.semantics(order, Access::Update);
                        bx.ptx(
                            &format!("atom.{semantics}.gpu.{instruction}{bits} $0, [$1], $2;"),
                            ty,
                            &[address, value],
                        )
                    }
                    None => bx.update_in_loop(ty, address, order, &update),
                },
            );
        self.pointer_if(is_pointer, old)
    }

    /// What has no instruction: compare-and-swap on the word around the value, until it succeeds.
    fn update_in_loop(
        &mut self,
        ty: &'ll Type,
        address: &'ll Value,
        order: AtomicOrdering,
        update: &dyn Fn(&mut Self, &'ll Value) -> &'ll Value,
    ) -> &'ll Value {
        let bits = self.int_width(ty).max(32);
        let word_type = self.type_ix(bits);
        let address = self.ptrtoint(address, self.type_i64());
        let offset = self.and(address, self.const_u64(bits / 8 - 1));
        let word_address = self.sub(address, offset);
        let shift = self.shl(offset, self.const_u64(3));
        let shift = self.intcast(shift, word_type, false);
        let semantics = self.semantics(order, Access::Update);
        let first_guess = self.load_atomically(word_type, word_address, AtomicOrdering::Relaxed);

        let (before, retry, done) = (
            self.llbb(),
            self.append_sibling_block("retry"),
            self.append_sibling_block("done"),
        );
        self.br(retry);
        self.move_to(retry);
        let guess = self.phi(word_type, &[first_guess], &[before]);
        let old = self.lshr(guess, shift);
        let old = self.intcast(old, ty, false);
        let new = update(self, old);
        let changed = self.xor(old, new);
        let changed = self.intcast(changed, word_type, false);
        let changed = self.shl(changed, shift);
        let word = self.xor(guess, changed);
        let text = format!("atom.{semantics}.gpu.cas.b{bits} $0, [$1], $2, $3;");
        let found = self.ptx(&text, word_type, &[word_address, guess, word]);
        self.add_incoming_to_phi(guess, found, retry);
        let replaced = self.icmp(IntPredicate::IntEQ, found, guess);
        self.cond_br(replaced, done, retry);
        self.move_to(done);
        old
    }
}
