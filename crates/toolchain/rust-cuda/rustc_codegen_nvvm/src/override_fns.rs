//! Functions for overriding certain functions in certain crates with special
//! codegen-builtin methods. Currently this is used for overriding libm functions
//! with libdevice intrinsics (which are much faster and smaller), and half's conversions.

use crate::{builder::Builder, context::CodegenCx, llvm};
use rustc_codegen_ssa::traits::{BaseTypeCodegenMethods, BuilderMethods};
use rustc_hir::def_id::DefId;
use rustc_middle::ty::{Instance, TyCtxt};

/// Either override or define a function.
pub(crate) fn define_or_override_fn<'ll, 'tcx>(func: Instance<'tcx>, cx: &CodegenCx<'ll, 'tcx>) {
    if crate::shared::is_array_at(cx, func) {
        crate::shared::define_array_at(cx, func);
    } else if let Some((intrinsic, result)) = half_conversion(func, cx) {
        let llfn = cx.get_fn(func);
        let mut bx = Builder::build(cx, Builder::append_block(cx, llfn, "start"));
        let converted = bx.call_by_name(intrinsic, &llvm::get_params(llfn), result);
        bx.ret(converted);
    } else if should_override(func, cx) {
        override_libm_function(func, cx);
    } else {
        // With no product fused into a sum, libm gives the same bits as on a CPU.
        cx.rounds_products.set(is_in_libm(cx.tcx, func.def_id()));
        rustc_codegen_ssa::mir::codegen_mir::<Builder<'_, '_, '_>>(cx, func);
    }
}

/// The intrinsic that replaces one of the `half` crate's conversions of an `f16`, and its result's type.
/// That crate's operators rest on these two.
fn half_conversion<'ll, 'tcx>(
    func: Instance<'tcx>,
    cx: &CodegenCx<'ll, 'tcx>,
) -> Option<(&'static str, &'ll llvm::Type)> {
    let name = cx.tcx.opt_item_name(func.def_id())?;
    let krate = cx.tcx.crate_name(func.def_id().krate);
    match (krate.as_str(), name.as_str()) {
        ("half", "f16_to_f32_fallback") => Some(("llvm.convert.from.fp16.f32", cx.type_f32())),
        ("half", "f32_to_f16_fallback") => Some(("llvm.convert.to.fp16.f32", cx.type_i16())),
        _ => None,
    }
}

/// The functions with one right answer, which the GPU has instructions for, each with its number of
/// operands. `sqrtf` is `sqrt`'s, and so on.
const EXACT: [(&str, usize); 9] = [
    ("sqrt", 1),
    ("fma", 3),
    ("floor", 1),
    ("ceil", 1),
    ("trunc", 1),
    ("round", 1),
    ("rint", 1),
    ("fabs", 1),
    ("copysign", 2),
];

pub(crate) fn is_in_libm(tcx: TyCtxt<'_>, def_id: DefId) -> bool {
    tcx.crate_name(def_id.krate).as_str() == "libm"
}

/// The number of operands, if libm's `def_id` is named like an exact function.
fn exact_operands(tcx: TyCtxt<'_>, def_id: DefId) -> Option<usize> {
    let name = tcx
        .opt_item_name(def_id)
        .filter(|_| is_in_libm(tcx, def_id))?;
    let stem = name.as_str().trim_end_matches('f');
    EXACT
        .iter()
        .find(|(exact, _)| *exact == stem)
        .map(|&(_, operands)| operands)
}

pub(crate) fn is_exact_in_libm(tcx: TyCtxt<'_>, def_id: DefId) -> bool {
    exact_operands(tcx, def_id).is_some()
}

fn should_override<'tcx>(func: Instance<'tcx>, cx: &CodegenCx<'_, 'tcx>) -> bool {
    let Some(operands) =
        exact_operands(cx.tcx, func.def_id()).filter(|_| cx.codegen_args.override_libm)
    else {
        return false;
    };
    let float = if cx.tcx.item_name(func.def_id()).as_str().ends_with('f') {
        cx.type_f32()
    } else {
        cx.type_f64()
    };
    // libm also has methods and generic functions of these names, for other types.
    cx.element_type(cx.val_ty(cx.get_fn(func))) == cx.type_func(&vec![float; operands], float)
}

fn override_libm_function<'ll, 'tcx>(func: Instance<'tcx>, cx: &CodegenCx<'ll, 'tcx>) {
    let name = cx
        .tcx
        .opt_item_name(func.def_id())
        .map_or_else(String::new, |name| name.to_string());
    let llfn = cx.get_fn(func);
    let start = Builder::append_block(cx, llfn, "start");
    let mut bx = Builder::build(cx, start);

    let params = llvm::get_params(llfn);
    let llcall = bx.call_intrinsic(&format!("__nv_{name}"), &params);
    bx.ret(llcall);
}
