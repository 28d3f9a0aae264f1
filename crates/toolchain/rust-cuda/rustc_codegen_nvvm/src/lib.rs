//! A backend for rustc that makes PTX: it builds LLVM 7 IR, which libnvvm compiles.

#![feature(rustc_private)]
#![feature(extern_types)]

extern crate rustc_abi;
extern crate rustc_ast;
extern crate rustc_codegen_ssa;
extern crate rustc_data_structures;
extern crate rustc_driver;
extern crate rustc_errors;
extern crate rustc_hir;
extern crate rustc_index;
extern crate rustc_interface;
extern crate rustc_metadata;
extern crate rustc_middle;
extern crate rustc_session;
extern crate rustc_span;
extern crate rustc_symbol_mangling;
extern crate rustc_target;

mod abi;
mod allocator;
mod asm;
mod atomic;
mod attributes;
mod back;
mod budget;
mod builder;
mod const_ty;
mod consts;
mod context;
mod ctx_intrinsics;
mod debug_info;
mod entry;
mod init;
mod intrinsic;
mod library;
mod link;
mod llvm;
mod mono_item;
mod notes;
mod nvvm;
mod optimiser;
mod overflow;
mod override_fns;
mod panic_messages;
mod panics;
mod shared;
mod statics;
mod ty;

pub(crate) use back::{Bitcode, LlvmMod};
use rustc_ast::expand::allocator::AllocatorMethod;
use rustc_codegen_ssa::back::lto::ThinModule;
use rustc_codegen_ssa::back::write::{
    CodegenContext, FatLtoInput, ModuleConfig, OngoingCodegen, SharedEmitter,
    TargetMachineFactoryFn, ThinLtoInput,
};
use rustc_codegen_ssa::traits::{CodegenBackend, ExtraBackendMethods, WriteBackendMethods};
use rustc_codegen_ssa::{CompiledModule, CompiledModules, CrateInfo, ModuleCodegen, TargetConfig};
use rustc_data_structures::fx::FxIndexMap;
use rustc_data_structures::profiling::SelfProfilerRef;
use rustc_errors::DiagCtxtHandle;
use rustc_metadata::EncodedMetadata;
use rustc_middle::dep_graph::{WorkProduct, WorkProductId};
use rustc_middle::ty::TyCtxt;
use rustc_middle::util::Providers;
use rustc_session::Session;
use rustc_session::config::{LtoCli, OptLevel, OutputFilenames};
use rustc_span::Symbol;
use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

/// What `-Zcodegen-backend` looks for.
#[unsafe(no_mangle)]
pub fn __rustc_codegen_backend() -> Box<dyn CodegenBackend> {
    Box::new(NvvmCodegenBackend)
}

#[derive(Clone)]
struct NvvmCodegenBackend;

impl CodegenBackend for NvvmCodegenBackend {
    fn name(&self) -> &'static str {
        "nvvm"
    }

    fn init(&self, sess: &Session) {
        if !matches!(sess.opts.cg.lto, LtoCli::No | LtoCli::Unspecified) {
            sess.dcx()
                .fatal("libnvvm optimises each PTX module as a whole: pass `-Clto=off`");
        }
        init::init();
    }

    fn target_config(&self, _sess: &Session) -> TargetConfig {
        // What every kernel can count on. A higher `compute` belongs to one kernel, and `cfg` to a whole crate.
        let features =
            [35, 37, 50, 52, 53, 60, 61, 62, 70].map(|n| Symbol::intern(&format!("compute_{n}")));
        TargetConfig {
            target_features: features.into(),
            unstable_target_features: features.into(),
            has_reliable_f16: false,
            has_reliable_f16_math: false,
            has_reliable_f128: false,
            has_reliable_f128_math: false,
        }
    }

    fn thin_lto_supported(&self) -> bool {
        false
    }

    fn provide(&self, providers: &mut Providers) {
        abi::provide(providers);
        attributes::provide(providers);
        panic_messages::provide(providers);
    }

    fn target_cpu(&self, sess: &Session) -> String {
        sess.target.cpu.to_string()
    }

    fn codegen_crate(&self, tcx: TyCtxt<'_>, crate_info: &CrateInfo) -> Box<dyn Any> {
        Box::new(rustc_codegen_ssa::base::codegen_crate(
            Self, tcx, crate_info,
        ))
    }

    fn join_codegen(
        &self,
        ongoing_codegen: Box<dyn Any>,
        sess: &Session,
        _outputs: &OutputFilenames,
    ) -> (CompiledModules, FxIndexMap<WorkProductId, WorkProduct>) {
        ongoing_codegen
            .downcast::<OngoingCodegen<Self>>()
            .expect("Expected OngoingCodegen, found Box<Any>")
            .join(sess)
    }

    fn link(
        &self,
        sess: &Session,
        modules: CompiledModules,
        crate_info: CrateInfo,
        metadata: EncodedMetadata,
        outputs: &OutputFilenames,
    ) {
        link::link(sess, modules, crate_info, metadata, outputs, self.name());
    }
}

impl WriteBackendMethods for NvvmCodegenBackend {
    type Module = LlvmMod;
    type ModuleBuffer = Bitcode;
    type TargetMachine = ();
    type ThinData = ();

    fn target_machine_factory(
        &self,
        _: &Session,
        _: OptLevel,
        _: &[String],
    ) -> TargetMachineFactoryFn<Self> {
        Arc::new(|_, _| ())
    }

    fn optimize(
        _: &CodegenContext,
        _: &SelfProfilerRef,
        _: &SharedEmitter,
        module: &mut ModuleCodegen<LlvmMod>,
        config: &ModuleConfig,
    ) {
        back::optimize(module, config);
    }

    fn codegen(
        cgcx: &CodegenContext,
        _: &SelfProfilerRef,
        emitter: &SharedEmitter,
        module: ModuleCodegen<LlvmMod>,
        config: &ModuleConfig,
    ) -> CompiledModule {
        back::codegen(cgcx, emitter, module, config)
    }

    fn serialize_module(module: LlvmMod, _is_thin: bool) -> Bitcode {
        Bitcode::new(module.llmod())
    }

    fn optimize_and_codegen_fat_lto(
        _: &CodegenContext,
        _: &SelfProfilerRef,
        _: &SharedEmitter,
        _: TargetMachineFactoryFn<Self>,
        _: &[String],
        _: &[PathBuf],
        _: Vec<FatLtoInput<Self>>,
    ) -> CompiledModule {
        unreachable!("`init` refuses LTO")
    }

    fn run_thin_lto(
        _: &CodegenContext,
        _: &SelfProfilerRef,
        _: DiagCtxtHandle<'_>,
        _: &[String],
        _: &[PathBuf],
        _: Vec<ThinLtoInput<Self>>,
    ) -> (Vec<ThinModule<Self>>, Vec<WorkProduct>) {
        unreachable!("`init` refuses LTO")
    }

    fn optimize_and_codegen_thin(
        _: &CodegenContext,
        _: &SelfProfilerRef,
        _: &SharedEmitter,
        _: TargetMachineFactoryFn<Self>,
        _: ThinModule<Self>,
    ) -> CompiledModule {
        unreachable!("`init` refuses LTO")
    }
}

impl ExtraBackendMethods for NvvmCodegenBackend {
    fn codegen_allocator(
        &self,
        tcx: TyCtxt<'_>,
        module_name: &str,
        methods: &[AllocatorMethod],
    ) -> LlvmMod {
        let module = LlvmMod::new(module_name);
        allocator::codegen(tcx, &module, methods);
        module
    }

    fn compile_codegen_unit(
        &self,
        tcx: TyCtxt<'_>,
        cgu_name: Symbol,
    ) -> (ModuleCodegen<LlvmMod>, u64) {
        back::compile_codegen_unit(tcx, cgu_name)
    }
}
