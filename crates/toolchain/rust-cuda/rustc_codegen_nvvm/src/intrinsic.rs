use crate::asm::inline_asm_call;
use crate::builder::Builder;
use crate::llvm::{self, Value};
use crate::ty::LayoutLlvmExt;
use rustc_abi::Align;
use rustc_codegen_ssa::common::IntPredicate;
use rustc_codegen_ssa::mir::operand::{OperandRef, OperandValue};
use rustc_codegen_ssa::mir::place::PlaceRef;
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::layout::{HasTypingEnv, LayoutOf};
use rustc_middle::ty::{self, FloatTy, Instance, Ty};
use rustc_span::{Span, Symbol, sym};

// llvm 7 does not have saturating intrinsics, so we reimplement them right here.
// This is derived from what rustc used to do before the intrinsics. It should map to the same assembly.
fn saturating_intrinsic_impl<'ll, 'tcx>(
    b: &mut Builder<'_, 'll, 'tcx>,
    is_add: bool,
    args: &[OperandRef<'tcx, &'ll Value>],
) -> &'ll Value {
    let (lhs, rhs) = (args[0].immediate(), args[1].immediate());
    let (size, signed) = args[0].layout.ty.int_size_and_signed(b.tcx);
    let op = if is_add {
        OverflowOp::Add
    } else {
        OverflowOp::Sub
    };
    let (result, overflowed) = b.checked_binop(op, args[0].layout.ty, lhs, rhs);
    let (ty, all_ones) = (b.val_ty(lhs), size.unsigned_int_max());
    let bound = if signed {
        // Either way, an overflow goes past the bound on the side of `lhs`.
        let negative = b.icmp(IntPredicate::IntSLT, lhs, b.const_null(ty));
        b.select(
            negative,
            b.const_uint_big(ty, all_ones / 2 + 1),
            b.const_uint_big(ty, all_ones / 2),
        )
    } else {
        b.const_uint_big(ty, if is_add { all_ones } else { 0 })
    };
    b.select(overflowed, bound, result)
}

/// libdevice's function for an intrinsic whose result is a `ty`. libnvvm lacks LLVM's own math intrinsics.
fn libdevice_function(name: Symbol, ty: Ty<'_>) -> Option<String> {
    let (width, suffix) = match ty.kind() {
        ty::Float(FloatTy::F32) => ("f32", "f"),
        ty::Float(FloatTy::F64) => ("f64", ""),
        _ => return None,
    };
    let stem = match name.as_str().trim_end_matches(width) {
        stem @ ("sqrt" | "powi" | "sin" | "cos" | "pow" | "exp" | "exp2" | "log" | "log10"
        | "log2" | "fma" | "fabs" | "copysign" | "floor" | "ceil" | "trunc" | "round") => stem,
        "fmuladd" => "fma",
        "round_ties_even_" => "rint",
        "minimum_number_nsz_" => "fmin",
        "maximum_number_nsz_" => "fmax",
        _ => return None,
    };
    Some(format!("__nv_{stem}{suffix}"))
}

impl<'ll> Builder<'_, 'll, '_> {
    /// Calls a function that nothing defines. Linking refuses it at the user's line, and only if a
    /// kernel reaches it: the line of the intrinsic itself may be in `core`.
    fn missing(&mut self, name: &str) -> &'ll Value {
        self.call_by_name(
            &format!("__missing_intrinsic_{name}"),
            &[],
            self.type_void(),
        )
    }

    /// Legalize.cpp splits those that libnvvm lacks at this width.
    fn on_bits(&mut self, operation: &str, args: &[&'ll Value]) -> &'ll Value {
        let width = self.int_width(self.val_ty(args[0]));
        self.call_intrinsic(&format!("llvm.{operation}.i{width}"), args)
    }
}

impl<'ll, 'tcx> IntrinsicCallBuilderMethods<'tcx> for Builder<'_, 'll, 'tcx> {
    fn codegen_intrinsic_call(
        &mut self,
        instance: Instance<'tcx>,
        args: &[OperandRef<'tcx, &'ll Value>],
        result: PlaceRef<'tcx, &'ll Value>,
        _span: Span,
    ) -> Result<(), Instance<'tcx>> {
        let intrinsic = self
            .tcx
            .intrinsic(instance.def_id())
            .expect("the callee is an intrinsic");
        let name = intrinsic.name;
        let arg = |index: usize| args[index].immediate();
        let all = || args.iter().map(|arg| arg.immediate()).collect::<Vec<_>>();

        let value = match name {
            _ if let Some(function) = libdevice_function(name, result.layout.ty) => {
                self.call_intrinsic(&function, &all())
            }
            sym::ctlz | sym::cttz | sym::ctlz_nonzero | sym::cttz_nonzero => {
                let (operation, nonzero) = name.as_str().split_at(4);
                let count =
                    self.on_bits(operation, &[arg(0), self.const_bool(!nonzero.is_empty())]);
                self.intcast(count, self.type_i32(), false)
            }
            sym::ctpop => {
                let count = self.on_bits("ctpop", &[arg(0)]);
                self.intcast(count, self.type_i32(), false)
            }
            sym::bswap if result.layout.size.bytes() == 1 => arg(0),
            sym::bswap | sym::bitreverse => self.on_bits(name.as_str(), &[arg(0)]),
            sym::rotate_left | sym::rotate_right => {
                let shift = self.intcast(arg(1), self.val_ty(arg(0)), false);
                self.on_bits(
                    if name == sym::rotate_left {
                        "fshl"
                    } else {
                        "fshr"
                    },
                    &[arg(0), arg(0), shift],
                )
            }
            sym::saturating_add | sym::saturating_sub => {
                saturating_intrinsic_impl(self, name == sym::saturating_add, args)
            }
            sym::ptr_mask => {
                let address = self.ptrtoint(arg(0), self.type_isize());
                let masked = self.and(address, arg(1));
                let offset = self.sub(masked, address);
                self.ptradd(arg(0), offset)
            }
            sym::compare_bytes => self.call_intrinsic("memcmp", &all()),
            sym::raw_eq => {
                let layout = self.layout_of(instance.args.type_at(0));
                let (left, right) = match layout.size.bytes() {
                    0 => (self.const_i32(0), self.const_i32(0)),
                    1..=16 => {
                        let ty = self.type_ix(layout.size.bits());
                        (
                            self.load(ty, arg(0), layout.align.abi),
                            self.load(ty, arg(1), layout.align.abi),
                        )
                    }
                    bytes => (
                        self.call_intrinsic("memcmp", &[arg(0), arg(1), self.const_usize(bytes)]),
                        self.const_i32(0),
                    ),
                };
                self.icmp(IntPredicate::IntEQ, left, right)
            }
            sym::volatile_load | sym::unaligned_volatile_load if result.layout.is_zst() => {
                return Ok(());
            }
            sym::volatile_load | sym::unaligned_volatile_load => {
                let load = self.volatile_load(result.layout.llvm_type(self), arg(0));
                let align = if name == sym::volatile_load {
                    result.layout.align.abi
                } else {
                    Align::ONE
                };
                unsafe { llvm::LLVMSetAlignment(load, align.bytes() as u32) };
                load
            }
            // Nothing unwinds.
            sym::catch_unwind => {
                let ty = self.type_func(&[self.type_ptr()], self.type_void());
                self.call(ty, None, None, arg(0), &[arg(1)], None, None);
                self.const_null(result.layout.llvm_type(self))
            }
            sym::black_box => {
                args[0].val.store(self, result);
                inline_asm_call(
                    self,
                    "",
                    "l,~{memory}",
                    &[result.val.llval],
                    self.type_void(),
                    true,
                );
                return Ok(());
            }
            // NVVM IR has no `debugtrap`.
            sym::breakpoint => return Ok(()),
            _ if !intrinsic.must_be_overridden => {
                return Err(Instance::new_raw(instance.def_id(), instance.args));
            }
            _ => {
                self.missing(name.as_str());
                return Ok(());
            }
        };
        let value = self.from_immediate(value);
        self.store_to_place(value, result.val);
        Ok(())
    }

    /// A function whose `link_name` starts with `llvm.`.
    fn codegen_llvm_intrinsic_call(
        &mut self,
        instance: Instance<'tcx>,
        args: &[OperandRef<'tcx, &'ll Value>],
        _is_cleanup: bool,
    ) -> &'ll Value {
        let mut values = Vec::new();
        for arg in args {
            match arg.val {
                OperandValue::ZeroSized => {}
                OperandValue::Immediate(value) => values.push(value),
                OperandValue::Pair(first, second) => values.extend([first, second]),
                OperandValue::Ref(place) => {
                    values.push(self.load_from_place(arg.layout.llvm_type(self), place))
                }
            }
        }
        let output = instance
            .ty(self.tcx, self.typing_env())
            .fn_sig(self.tcx)
            .output();
        let output = self.layout_of(self.tcx.instantiate_bound_regions_with_erased(output));
        let output = if output.is_zst() {
            self.type_void()
        } else {
            self.immediate_backend_type(output)
        };
        self.call_by_name(self.tcx.symbol_name(instance).name, &values, output)
    }

    fn abort(&mut self) {
        self.call_intrinsic("llvm.trap", &[]);
    }

    fn assume(&mut self, val: &'ll Value) {
        self.call_intrinsic("llvm.assume", &[val]);
    }

    fn expect(&mut self, cond: &'ll Value, expected: bool) -> &'ll Value {
        self.call_intrinsic("llvm.expect.i1", &[cond, self.const_bool(expected)])
    }

    fn type_checked_load(&mut self, _: &'ll Value, _: u64, _: &[u8]) -> &'ll Value {
        self.tcx
            .dcx()
            .fatal("virtual function elimination is unsupported")
    }

    fn va_start(&mut self, _: &'ll Value) -> &'ll Value {
        self.missing("va_start")
    }

    fn va_end(&mut self, _: &'ll Value) -> &'ll Value {
        self.missing("va_end")
    }
}
