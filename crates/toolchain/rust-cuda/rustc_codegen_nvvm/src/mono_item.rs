use crate::abi::{FnAbiLlvmExt, is_compound};
use crate::attributes;
use crate::attributes::NvvmAttributes;
use crate::consts::linkage_to_llvm;
use crate::context::CodegenCx;
use crate::llvm;
use rustc_codegen_ssa::traits::*;
use rustc_hir::attrs::Linkage;
use rustc_hir::def_id::DefId;
use rustc_middle::mono::Visibility;
use rustc_middle::ty::layout::FnAbiOf;
use rustc_middle::ty::{self, Instance};
use rustc_target::callconv::{FnAbi, PassMode};

/// An LLVM type knows nothing of `repr(align)`, and the host places each argument by its alignment.
fn align_parameters<'tcx>(kernel: &llvm::Value, abi: &FnAbi<'tcx, ty::Ty<'tcx>>) {
    let mut index = 0;
    for arg in abi.args.iter().filter(|arg| !arg.is_ignore()) {
        if is_compound(arg.layout) {
            let place = llvm::AttributePlace::Argument(index).as_uint();
            unsafe {
                llvm::LLVMRustAddAlignmentAttr(kernel, place, arg.layout.align.abi.bytes() as u32)
            };
        }
        index += if let PassMode::Pair(..) = arg.mode {
            2
        } else {
            1
        };
    }
}

// The link step decides what is visible.
impl<'tcx> PreDefineCodegenMethods<'tcx> for CodegenCx<'_, 'tcx> {
    fn predefine_static(
        &mut self,
        def_id: DefId,
        linkage: Linkage,
        _: Visibility,
        symbol_name: &str,
    ) {
        let instance = Instance::mono(self.tcx, def_id);
        let addrspace = self.static_addrspace(instance);

        let g = self
            .define_global(symbol_name, self.static_type(def_id), addrspace)
            .unwrap_or_else(|| {
                self.tcx.dcx().span_fatal(
                    self.tcx.def_span(def_id),
                    format!("symbol `{symbol_name}` is already defined"),
                )
            });
        unsafe { llvm::LLVMSetLinkage(g, linkage_to_llvm(linkage)) };

        self.instances.borrow_mut().insert(instance, g);
    }

    fn predefine_fn(
        &mut self,
        instance: Instance<'tcx>,
        linkage: Linkage,
        _: Visibility,
        symbol_name: &str,
    ) {
        let fn_abi = self.fn_abi_of_instance(instance, ty::List::empty());

        let lldecl = self.declare_fn(symbol_name, fn_abi.llvm_type(self), Some(fn_abi));
        unsafe { llvm::LLVMSetLinkage(lldecl, linkage_to_llvm(linkage)) };
        attributes::from_fn_attrs(self, lldecl, instance);

        // A shim has its function's `DefId`, but is no kernel.
        if let ty::InstanceKind::Item(def_id) = instance.def {
            let nvvm_attrs = NvvmAttributes::parse(self.tcx, def_id);
            if nvvm_attrs.kernel || nvvm_attrs.used {
                crate::entry::Entry::mark(self, lldecl, def_id, &nvvm_attrs);
            }
            if nvvm_attrs.kernel {
                crate::notes::kernel(self, lldecl, def_id, fn_abi);
                align_parameters(lldecl, fn_abi);
            }
        }

        self.instances.borrow_mut().insert(instance, lldecl);
    }
}
