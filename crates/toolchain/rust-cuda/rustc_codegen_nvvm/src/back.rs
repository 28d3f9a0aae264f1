//! Takes each codegen unit from MIR to optimised bitcode, which stands in for its object file.

use crate::builder::Builder;
use crate::context::CodegenCx;
use crate::library::{LLVMRustMarkEndless, LLVMRustUnmarkEndless};
use crate::llvm;
use crate::override_fns::define_or_override_fn;
use rustc_codegen_ssa::back::write::{CodegenContext, ModuleConfig, SharedEmitter};
use rustc_codegen_ssa::mono_item::MonoItemExt;
use rustc_codegen_ssa::traits::{DebugInfoCodegenMethods, ModuleBufferMethods};
use rustc_codegen_ssa::{CompiledModule, ModuleCodegen};
use rustc_errors::DiagCtxt;
use rustc_middle::mono::MonoItem;
use rustc_middle::{dep_graph, ty::TyCtxt};
use rustc_session::config::OptLevel;
use rustc_span::Symbol;
use std::ffi::{CStr, CString};
use std::{fs, ptr, slice};

/// <https://docs.nvidia.com/cuda/nvvm-ir-spec/index.html#data-layout>
const DATA_LAYOUT: &CStr = c"e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64";
const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";

/// A module, and the context that owns it.
pub(crate) struct LlvmMod {
    llcx: *mut llvm::Context,
    llmod: *const llvm::Module,
}

unsafe impl Send for LlvmMod {}
unsafe impl Sync for LlvmMod {}

impl LlvmMod {
    pub(crate) fn new(name: &str) -> Self {
        let name = CString::new(name).expect("nul in module name");
        unsafe {
            let llcx = llvm::LLVMContextCreate();
            let llmod = llvm::LLVMModuleCreateWithNameInContext(name.as_ptr(), &*llcx);
            llvm::LLVMSetDataLayout(llmod, DATA_LAYOUT.as_ptr());
            llvm::LLVMSetTarget(llmod, TRIPLE.as_ptr());
            Self { llcx, llmod }
        }
    }

    pub(crate) fn llcx(&self) -> &llvm::Context {
        unsafe { &*self.llcx }
    }

    pub(crate) fn llmod(&self) -> &llvm::Module {
        unsafe { &*self.llmod }
    }

    /// The module as LLVM's assembly language.
    pub(crate) fn text(&self) -> String {
        unsafe { llvm::take_message(llvm::LLVMPrintModuleToString(self.llmod())) }
    }

    /// LLVM's optimiser and libnvvm crash or hang on malformed IR, and do not say where it is.
    fn verify(&self) {
        let mut message = ptr::null_mut();
        let action = llvm::LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let broken = unsafe { llvm::LLVMVerifyModule(self.llmod(), action, &mut message) };
        let message = unsafe { llvm::take_message(message) };
        assert!(broken == llvm::False, "malformed LLVM IR:\n{message}");
    }
}

impl Drop for LlvmMod {
    fn drop(&mut self) {
        unsafe { llvm::LLVMContextDispose(&mut *self.llcx) }
    }
}

pub(crate) struct Bitcode(Vec<u8>);

impl Bitcode {
    pub(crate) fn new(module: &llvm::Module) -> Self {
        unsafe {
            let buffer = llvm::LLVMWriteBitcodeToMemoryBuffer(module);
            let start = llvm::LLVMGetBufferStart(buffer);
            let bytes = slice::from_raw_parts(start, llvm::LLVMGetBufferSize(buffer)).to_vec();
            llvm::LLVMDisposeMemoryBuffer(buffer);
            Self(bytes)
        }
    }
}

impl ModuleBufferMethods for Bitcode {
    fn data(&self) -> &[u8] {
        &self.0
    }
}

/// The unit's IR, and an estimate of the work to optimise it.
pub(crate) fn compile_codegen_unit(tcx: TyCtxt<'_>, name: Symbol) -> (ModuleCodegen<LlvmMod>, u64) {
    let unit = tcx.codegen_unit(name);
    let (module, _) = tcx.dep_graph.with_task(
        unit.codegen_dep_node(tcx),
        tcx,
        name,
        module_codegen,
        Some(dep_graph::hash_result),
    );
    (module, unit.size_estimate() as u64)
}

fn module_codegen(tcx: TyCtxt<'_>, name: Symbol) -> ModuleCodegen<LlvmMod> {
    let module = LlvmMod::new(name.as_str());
    let mut cx = CodegenCx::new(tcx, &module);
    let items = tcx.codegen_unit(name).items_in_deterministic_order(tcx);
    for (item, data) in &items {
        item.predefine::<Builder<'_, '_, '_>>(
            &mut cx,
            name.as_str(),
            data.linkage,
            data.visibility,
        );
    }
    for &(item, data) in &items {
        match item {
            MonoItem::Fn(function) => define_or_override_fn(function, &cx),
            _ => item.define::<Builder<'_, '_, '_>>(&mut cx, name.as_str(), data),
        }
    }

    for &(old, new) in cx.statics_to_rauw.borrow().iter() {
        unsafe {
            llvm::LLVMReplaceAllUsesWith(
                old,
                llvm::LLVMConstPointerCast(new, llvm::LLVMTypeOf(old)),
            );
            llvm::LLVMDeleteGlobal(old);
        }
    }
    cx.debuginfo_finalize();
    drop(cx);
    // After an error the IR is unfinished, and must not reach the optimiser.
    tcx.dcx().abort_if_errors();
    ModuleCodegen::new_regular(name.to_string(), module)
}

pub(crate) fn optimize(module: &ModuleCodegen<LlvmMod>, config: &ModuleConfig) {
    module.module_llvm.verify();
    let level = match config.opt_level {
        None => return,
        Some(OptLevel::No) => 0,
        Some(OptLevel::Less) => 1,
        Some(OptLevel::More | OptLevel::Size | OptLevel::SizeMin) => 2,
        Some(OptLevel::Aggressive) => 3,
    };
    let llmod = module.module_llvm.llmod();
    unsafe {
        LLVMRustMarkEndless(llmod);
        llvm::LLVMRustOptimize(llmod, level, config.no_builtins);
        LLVMRustUnmarkEndless(llmod);
    }
}

/// Writes the unit's files. No machine code is made until the link step.
pub(crate) fn codegen(
    cgcx: &CodegenContext,
    emitter: &SharedEmitter,
    module: ModuleCodegen<LlvmMod>,
    config: &ModuleConfig,
) -> CompiledModule {
    let bitcode = Bitcode::new(module.module_llvm.llmod());
    let text = config.emit_ir.then(|| module.module_llvm.text());
    let compiled = module.into_compiled_module(
        true,
        false,
        config.emit_bc,
        false,
        config.emit_ir,
        &cgcx.output_filenames,
        cgcx.invocation_temp.as_deref(),
    );
    let files = [
        (&compiled.object, bitcode.data()),
        (&compiled.bytecode, bitcode.data()),
        (&compiled.llvm_ir, text.as_deref().unwrap_or("").as_bytes()),
    ];
    for (path, contents) in files {
        if let Some(path) = path
            && let Err(error) = fs::write(path, contents)
        {
            let message = format!("cannot write {}: {error}", path.display());
            DiagCtxt::new(Box::new(emitter.clone()))
                .handle()
                .fatal(message);
        }
    }
    compiled
}
