//! How arguments and results are passed.

use crate::builder::Builder;
use crate::context::CodegenCx;
use crate::llvm::{self, Attribute, AttributePlace, Type, Value};
use crate::ty::LayoutLlvmExt;
use libc::c_uint;
use rustc_abi::{BackendRepr, ExternAbi, Primitive, Reg, RegKind, ReprFlags, Size};
use rustc_codegen_ssa::mir::operand::{OperandRef, OperandValue};
use rustc_codegen_ssa::mir::place::{PlaceRef, PlaceValue};
use rustc_codegen_ssa::traits::*;
use rustc_interface::DEFAULT_QUERY_PROVIDERS;
use rustc_middle::bug;
use rustc_middle::ty::layout::{LayoutCx, LayoutOf, TyAndLayout};
use rustc_middle::ty::{self, Ty, TyCtxt, TypingEnv};
use rustc_middle::util::Providers;
use rustc_target::callconv::{
    ArgAbi, ArgAttribute, ArgAttributes, ArgExtension, CastTarget, Uniform,
};
pub(crate) use rustc_target::callconv::{FnAbi, PassMode};

pub(crate) fn provide(providers: &mut Providers) {
    providers.queries.fn_abi_of_fn_ptr = |tcx, mut key| {
        // rustc's own rules for PTX crash on an alignment over 16. But only they can pass
        // a marked type by its address, which `core` tests as it compiles.
        let is_marked = |ty: &Ty<'_>| {
            let mark = ReprFlags::PASS_INDIRECTLY_IN_NON_RUSTIC_ABIS;
            (ty.ty_adt_def()).is_some_and(|adt| adt.repr().flags.contains(mark))
        };
        key.value.0 = key.value.0.map_bound(|sig| {
            if sig.abi.is_rustic_abi() || sig.inputs().iter().any(is_marked) {
                return sig;
            }
            ty::FnSig {
                abi: ExternAbi::Unadjusted,
                ..sig
            }
        });
        let abi = (DEFAULT_QUERY_PROVIDERS.queries.fn_abi_of_fn_ptr)(tcx, key)?;
        Ok(readjust_fn_abi(tcx, key.typing_env, abi))
    };
    providers.queries.fn_abi_of_instance_no_deduced_attrs = |tcx, key| {
        let (instance, extra_args) = key.value;
        if let ty::InstanceKind::Item(_) = instance.def
            && let function = instance.ty(tcx, key.typing_env)
            && function.is_fn()
            && !function.fn_sig(tcx).abi().is_rustic_abi()
        {
            return tcx.fn_abi_of_fn_ptr(
                key.typing_env
                    .as_query_input((function.fn_sig(tcx), extra_args)),
            );
        }
        let abi = (DEFAULT_QUERY_PROVIDERS
            .queries
            .fn_abi_of_instance_no_deduced_attrs)(tcx, key)?;
        Ok(readjust_fn_abi(tcx, key.typing_env, abi))
    };
}

fn readjust_fn_abi<'tcx>(
    tcx: TyCtxt<'tcx>,
    typing_env: TypingEnv<'tcx>,
    fn_abi: &FnAbi<'tcx, Ty<'tcx>>,
) -> &'tcx FnAbi<'tcx, Ty<'tcx>> {
    let mut fn_abi = fn_abi.clone();
    for arg in fn_abi.args.iter_mut().chain([&mut fn_abi.ret]) {
        let size = arg.layout.size;
        if !fn_abi.conv.is_rustic_abi() {
            readjust_foreign(tcx, typing_env, arg);
        } else if matches!(arg.mode, PassMode::Cast { .. }) && !size.bytes().is_power_of_two() {
            // Rust passes three bytes as an `i24`, which libnvvm does not take as a parameter.
            arg.cast_to(Uniform::new(Reg::i8(), size));
        }
    }
    tcx.arena.alloc(fn_abi)
}

/// PTX passes everything by value, and a kernel takes a slice as two parameters.
fn readjust_foreign<'tcx>(
    tcx: TyCtxt<'tcx>,
    typing_env: TypingEnv<'tcx>,
    arg: &mut ArgAbi<'tcx, Ty<'tcx>>,
) {
    let layout = arg.layout;
    if layout.ty.is_any_ptr() && layout.is_llvm_scalar_pair() {
        let mut pointer = ArgAttributes::new();
        if let ty::Ref(_, pointee, mutability) = layout.ty.kind() {
            pointer.set(ArgAttribute::NonNull);
            // All threads hold the same `&mut [T]` or `&[AtomicU32]`, so only a slice that
            // nobody writes has no alias. That promise earns it `ld.global.nc`.
            if mutability.is_not() && pointee.is_freeze(tcx, typing_env) {
                pointer.set(ArgAttribute::NoAlias | ArgAttribute::ReadOnly);
            }
        }
        arg.mode = PassMode::Pair(pointer, ArgAttributes::new());
    } else if is_compound(layout) {
        arg.mode = PassMode::Direct(ArgAttributes::new());
        // libnvvm crashes on a parameter that holds an array of `i128`.
        if holds_128_bits(&LayoutCx::new(tcx, typing_env), layout) {
            let size = Size::from_bytes(layout.align.abi.bytes().min(8));
            arg.cast_to(Uniform::new(
                Reg {
                    kind: RegKind::Integer,
                    size,
                },
                layout.size,
            ));
        }
    }
}

/// Whether a value is more than a number or a pointer, so that PTX passes it as an array of bytes.
pub(crate) fn is_compound(layout: TyAndLayout<'_>) -> bool {
    !layout.is_llvm_immediate() && !layout.is_zst() && !layout.ty.is_any_ptr()
}

fn holds_128_bits<'tcx>(cx: &LayoutCx<'tcx>, layout: TyAndLayout<'tcx>) -> bool {
    let distinct_fields =
        layout
            .fields
            .count()
            .min(if layout.ty.is_array() { 1 } else { usize::MAX });
    match layout.backend_repr {
        BackendRepr::Scalar(_) => layout.size.bits() == 128,
        _ => (0..distinct_fields).any(|index| holds_128_bits(cx, layout.field(cx, index))),
    }
}

/// LLVM's attributes for an argument or a result, each with its number or 0.
fn llvm_attributes(attrs: &ArgAttributes) -> impl Iterator<Item = (&'static str, u64)> {
    let bytes = attrs.pointee_size.bytes();
    let non_null = attrs.contains(ArgAttribute::NonNull);
    let align = attrs.pointee_align.map_or(0, |align| align.bytes());
    let all = [
        (bytes > 0 && non_null, "dereferenceable", bytes),
        (bytes > 0 && !non_null, "dereferenceable_or_null", bytes),
        (bytes == 0 && non_null, "nonnull", 0),
        (align > 0, "align", align),
        (attrs.contains(ArgAttribute::NoAlias), "noalias", 0),
        (attrs.contains(ArgAttribute::CapturesNone), "nocapture", 0),
        (attrs.contains(ArgAttribute::ReadOnly), "readonly", 0),
        (attrs.arg_ext == ArgExtension::Zext, "zeroext", 0),
        (attrs.arg_ext == ArgExtension::Sext, "signext", 0),
    ];
    all.into_iter()
        .filter_map(|(holds, name, number)| holds.then_some((name, number)))
}

/// Calls `apply` with each attribute of the result and of the parameters.
fn for_each_attribute<'tcx>(
    abi: &FnAbi<'tcx, Ty<'tcx>>,
    mut apply: impl FnMut(AttributePlace, &str, u64),
) {
    let mut places = Vec::new();
    let mut parameters = (0..).map(AttributePlace::Argument);
    match abi.ret.mode {
        PassMode::Direct(attrs) => places.push((AttributePlace::ReturnValue, attrs)),
        PassMode::Indirect { attrs, .. } => {
            places.extend(parameters.next().map(|place| (place, attrs)))
        }
        _ => {}
    }
    for arg in &abi.args {
        let parts = match arg.mode {
            PassMode::Ignore => [None, None],
            PassMode::Direct(attrs) => [Some(attrs), None],
            PassMode::Pair(first, second) => [Some(first), Some(second)],
            PassMode::Cast { .. } => [Some(ArgAttributes::new()), None],
            PassMode::Indirect {
                attrs, meta_attrs, ..
            } => [Some(attrs), meta_attrs],
        };
        places.extend(
            parts
                .into_iter()
                .flatten()
                .map(|attrs| (parameters.next().unwrap(), attrs)),
        );
    }
    for (place, attrs) in places {
        llvm_attributes(&attrs).for_each(|(name, number)| apply(place, name, number));
    }
}

pub(crate) trait LlvmType {
    fn llvm_type<'ll>(&self, cx: &CodegenCx<'ll, '_>) -> &'ll Type;
}

impl LlvmType for Reg {
    fn llvm_type<'ll>(&self, cx: &CodegenCx<'ll, '_>) -> &'ll Type {
        assert_eq!(
            self.kind,
            RegKind::Integer,
            "values are cast only to integers"
        );
        cx.type_ix(self.size.bits())
    }
}

impl LlvmType for CastTarget {
    fn llvm_type<'ll>(&self, cx: &CodegenCx<'ll, '_>) -> &'ll Type {
        assert!(
            self.prefix.iter().all(Option::is_none),
            "values are cast only to equal parts"
        );
        let Uniform { unit, total, .. } = self.rest;
        match total.bytes().div_ceil(unit.size.bytes()) {
            1 => unit.llvm_type(cx),
            count => cx.type_array(unit.llvm_type(cx), count),
        }
    }
}

pub(crate) trait FnAbiLlvmExt<'ll, 'tcx> {
    fn llvm_type(&self, cx: &CodegenCx<'ll, 'tcx>) -> &'ll Type;
    fn apply_attrs_llfn(&self, cx: &CodegenCx<'ll, 'tcx>, llfn: &'ll Value);
    fn apply_attrs_callsite(&self, bx: &mut Builder<'_, 'll, 'tcx>, callsite: &'ll Value);
}

impl<'ll, 'tcx> FnAbiLlvmExt<'ll, 'tcx> for FnAbi<'tcx, Ty<'tcx>> {
    fn llvm_type(&self, cx: &CodegenCx<'ll, 'tcx>) -> &'ll Type {
        let mut parameters = Vec::new();
        let result = match &self.ret.mode {
            PassMode::Ignore => cx.type_void(),
            PassMode::Direct(_) | PassMode::Pair(..) => self.ret.layout.immediate_llvm_type(cx),
            PassMode::Cast { cast, .. } => cast.llvm_type(cx),
            PassMode::Indirect { .. } => {
                parameters.push(cx.type_ptr());
                cx.type_void()
            }
        };
        let fixed = if self.c_variadic {
            self.fixed_count as usize
        } else {
            self.args.len()
        };
        for arg in &self.args[..fixed] {
            let halves = |pair: TyAndLayout<'tcx>| {
                [0, 1].map(|index| pair.scalar_pair_element_llvm_type(cx, index, true))
            };
            match &arg.mode {
                PassMode::Ignore => {}
                PassMode::Direct(_) => parameters.push(arg.layout.immediate_llvm_type(cx)),
                PassMode::Pair(..) => parameters.extend(halves(arg.layout)),
                PassMode::Cast { cast, .. } => parameters.push(cast.llvm_type(cx)),
                PassMode::Indirect {
                    meta_attrs: None, ..
                } => parameters.push(cx.type_ptr()),
                PassMode::Indirect { .. } => {
                    parameters.extend(halves(cx.layout_of(Ty::new_mut_ptr(cx.tcx, arg.layout.ty))));
                }
            }
        }
        if self.c_variadic {
            cx.type_variadic_func(&parameters, result)
        } else {
            cx.type_func(&parameters, result)
        }
    }

    fn apply_attrs_llfn(&self, cx: &CodegenCx<'ll, 'tcx>, llfn: &'ll Value) {
        if self.ret.layout.is_uninhabited() {
            Attribute::NoReturn.apply_llfn(AttributePlace::Function, llfn);
        }
        Attribute::NoUnwind.apply_llfn(AttributePlace::Function, llfn);
        for_each_attribute(self, |place, name, number| unsafe {
            llvm::LLVMAddAttributeAtIndex(
                llfn,
                place.as_uint(),
                llvm::attribute(cx.llcx, name, number),
            );
        });
    }

    fn apply_attrs_callsite(&self, bx: &mut Builder<'_, 'll, 'tcx>, callsite: &'ll Value) {
        for_each_attribute(self, |place, name, number| unsafe {
            llvm::LLVMAddCallSiteAttribute(
                callsite,
                place.as_uint(),
                llvm::attribute(bx.llcx, name, number),
            );
        });
        // The range of a `bool` would be all of `i1`, which LLVM's verifier rejects.
        if let BackendRepr::Scalar(scalar) = self.ret.layout.backend_repr
            && let Primitive::Int(..) = scalar.primitive()
            && !scalar.is_bool()
            && !scalar.is_always_valid(bx)
            && scalar.size(bx).bits() < 128
        {
            bx.range_metadata(callsite, scalar.valid_range(bx));
        }
    }
}

impl AbiBuilderMethods for Builder<'_, '_, '_> {
    fn get_param(&mut self, index: usize) -> Self::Value {
        llvm::get_param(self.llfn(), index as c_uint)
    }
}

impl<'ll, 'tcx> ArgAbiBuilderMethods<'tcx> for Builder<'_, 'll, 'tcx> {
    fn store_fn_arg(
        &mut self,
        arg: &ArgAbi<'tcx, Ty<'tcx>>,
        index: &mut usize,
        dst: PlaceRef<'tcx, &'ll Value>,
    ) {
        let mut next = || {
            *index += 1;
            self.get_param(*index - 1)
        };
        match arg.mode {
            PassMode::Ignore => {}
            PassMode::Pair(..) => OperandValue::Pair(next(), next()).store(self, dst),
            _ => {
                let value = next();
                self.store_arg(arg, value, dst);
            }
        }
    }

    /// Stores a parameter, or a call's result, in a place of its Rust type.
    fn store_arg(
        &mut self,
        arg: &ArgAbi<'tcx, Ty<'tcx>>,
        value: &'ll Value,
        dst: PlaceRef<'tcx, &'ll Value>,
    ) {
        match &arg.mode {
            PassMode::Ignore => {}
            PassMode::Direct(_) | PassMode::Pair(..) => {
                OperandRef::from_immediate_or_packed_pair(self, value, arg.layout)
                    .val
                    .store(self, dst);
            }
            // Every cast has the size of its value.
            PassMode::Cast { .. } => _ = self.store_to_place(value, dst.val),
            PassMode::Indirect {
                meta_attrs: None, ..
            } => {
                OperandValue::Ref(PlaceValue::new_sized(value, arg.layout.align.abi))
                    .store(self, dst);
            }
            PassMode::Indirect { .. } => bug!("an unsized argument cannot be stored"),
        }
    }
}
