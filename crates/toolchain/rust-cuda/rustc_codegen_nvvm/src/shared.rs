//! The body of `cuda_std::shared::array_at`.

use crate::builder::Builder;
use crate::context::CodegenCx;
use crate::llvm;
use crate::statics::SHARED;
use rustc_codegen_ssa::traits::*;
use rustc_hir::def_id::DefId;
use rustc_middle::ty::layout::LayoutOf;
use rustc_middle::ty::{self, EarlyBinder, GenericArgsRef, Instance, TyCtxt, TypingEnv};

pub(crate) fn is_array_at<'tcx>(cx: &CodegenCx<'_, 'tcx>, function: Instance<'tcx>) -> bool {
    let def_id = function.def_id();
    cx.tcx.crate_name(def_id.krate).as_str() == "cuda_std"
        && cx
            .tcx
            .opt_item_name(def_id)
            .is_some_and(|name| name.as_str() == "array_at")
}

pub(crate) fn define_array_at<'tcx>(cx: &CodegenCx<'_, 'tcx>, function: Instance<'tcx>) {
    let (array, site) = (function.args.type_at(0), function.args.type_at(1));
    let ty::Closure(closure, closure_args) = *site.kind() else {
        cx.tcx.dcx().fatal(
            "`array_at` takes a closure: declare the array with `shared!` or `shared_array!`",
        );
    };
    let extents = constants_in(cx.tcx, closure, closure_args);
    let layout = cx.layout_of(array);
    let size = extents.iter().fold(layout.size.bytes(), |size, &extent| {
        size.saturating_mul(extent)
    });
    let bytes = cx.type_array(cx.type_i8(), size);
    // Aligned for 16-byte loads, wherever that adds no padding.
    let align = layout
        .align
        .abi
        .bytes()
        .max(if size % 16 == 0 { 16 } else { 1 });

    // Every unit of every crate that uses the array defines it under this name, and one is kept.
    let symbol = format!(
        "_ZN6SHARED17h{:016x}E",
        cx.tcx.type_id_hash(site).truncate().as_u64()
    );
    let global = cx.declare_global(&symbol, bytes, SHARED);
    unsafe {
        llvm::LLVMSetLinkage(global, llvm::Linkage::LinkOnceODRLinkage);
        llvm::LLVMSetAlignment(global, align as u32);
        llvm::LLVMSetInitializer(global, cx.const_undef(bytes));
    }
    let mut notes = crate::notes::variable(cx, global, closure, array);
    if !extents.is_empty() {
        let extents: Vec<String> = extents.iter().map(u64::to_string).collect();
        notes += &format!("// warplab:shape {symbol} {}\n", extents.join(" "));
    }
    crate::library::set_note(global, "warplab-notes", &notes);
    let mut bx = Builder::build(cx, Builder::append_block(cx, cx.get_fn(function), "start"));
    bx.ret(cx.const_ptrcast(global, cx.type_ptr()));
}

/// The values of a closure's `const` blocks, in order. Unlike a const argument, such a block may
/// compute with generic parameters. rustc reports one that fails.
fn constants_in<'tcx>(tcx: TyCtxt<'tcx>, closure: DefId, args: GenericArgsRef<'tcx>) -> Vec<u64> {
    let env = TypingEnv::fully_monomorphized();
    let blocks = tcx.optimized_mir(closure).required_consts().iter();
    let blocks = blocks.map(|block| {
        tcx.instantiate_and_normalize_erasing_regions(args, env, EarlyBinder::bind(block.const_))
    });
    blocks
        .map(|block| block.try_eval_bits(tcx, env).unwrap_or(0) as u64)
        .collect()
}
