//! The body of `cuda_std::shared::array_at`.

use crate::builder::Builder;
use crate::context::CodegenCx;
use crate::llvm;
use crate::statics::SHARED;
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::layout::LayoutOf;
use rustc_middle::ty::{self, Instance};

pub(crate) fn is_array_at<'tcx>(cx: &CodegenCx<'_, 'tcx>, function: Instance<'tcx>) -> bool {
    let def_id = function.def_id();
    cx.tcx.crate_name(def_id.krate).as_str() == "cuda_std"
        && cx.tcx.opt_item_name(def_id).is_some_and(|name| name.as_str() == "array_at")
}

pub(crate) fn define_array_at<'tcx>(cx: &CodegenCx<'_, 'tcx>, function: Instance<'tcx>) {
    let (array, site) = (function.args.type_at(0), function.args.type_at(1));
    let count = |index| function.args.const_at(index).to_leaf().to_bits_unchecked() as u64;
    let layout = cx.layout_of(array);
    let size = layout.size.bytes().saturating_mul(count(2).saturating_mul(count(3)));
    let bytes = cx.type_array(cx.type_i8(), size);
    // Aligned for 16-byte loads, wherever that adds no padding.
    let align = layout.align.abi.bytes().max(if size % 16 == 0 { 16 } else { 1 });

    // Every unit of every crate that uses the array defines it under this name, and one is kept.
    let global = cx.declare_global(&format!("_ZN6SHARED17h{:016x}E", cx.tcx.type_id_hash(site).truncate().as_u64()), bytes, SHARED);
    unsafe {
        llvm::LLVMSetLinkage(global, llvm::Linkage::LinkOnceODRLinkage);
        llvm::LLVMSetAlignment(global, align as u32);
        llvm::LLVMSetInitializer(global, cx.const_undef(bytes));
    }
    if let ty::Closure(closure, _) = *site.kind() {
        crate::notes::variable(cx, global, closure, array);
    }
    let mut bx = Builder::build(cx, Builder::append_block(cx, cx.get_fn(function), "start"));
    bx.ret(cx.const_ptrcast(global, cx.type_ptr()));
}
