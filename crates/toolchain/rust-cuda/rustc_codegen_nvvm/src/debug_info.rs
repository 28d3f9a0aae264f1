//! Line tables, with the chain of calls that each line was inlined through. PTX gets no types or variables.

use crate::builder::Builder;
use crate::context::CodegenCx;
use crate::llvm::{self, Bool, Context, False, Metadata, Module, True, Value};
use rustc_abi::Size;
use rustc_codegen_ssa::mir::debuginfo::{DebugScope, FunctionDebugContext, VariableKind};
use rustc_codegen_ssa::traits::*;
use rustc_hir::def_id::{DefId, LOCAL_CRATE};
use rustc_index::IndexVec;
use rustc_middle::mir::{Body, SourceScope};
use rustc_middle::ty::{ExistentialTraitRef, Instance, Ty, TyCtxt};
use rustc_session::config::DebugInfo;
use rustc_span::{Pos, RemapPathScopeComponents, SourceFile, Span, Symbol, hygiene};
use rustc_target::callconv::FnAbi;
use std::ffi::{c_uint, c_void};
use std::ops::Range;
use std::ptr::null;

type DIBuilder = *mut c_void;
type Scope<'ll> = DebugScope<&'ll Metadata, &'ll Metadata>;

const LANGUAGE_RUST: c_uint = 27;
const LINE_TABLES_ONLY: c_uint = 2;
const WARN_IF_FLAGS_DIFFER: c_uint = 1;

#[rustfmt::skip]
unsafe extern "C" {
    fn LLVMCreateDIBuilder(module: &Module) -> DIBuilder;
    fn LLVMDisposeDIBuilder(builder: DIBuilder);
    fn LLVMDIBuilderFinalize(builder: DIBuilder);
    fn LLVMDIBuilderCreateFile<'ll>(
        builder: DIBuilder, name: *const u8, name_len: usize, folder: *const u8, folder_len: usize,
    ) -> &'ll Metadata;
    fn LLVMDIBuilderCreateCompileUnit(
        builder: DIBuilder, language: c_uint, file: &Metadata, producer: *const u8, producer_len: usize,
        optimized: Bool, flags: *const u8, flags_len: usize, runtime_version: c_uint, split_name: *const u8,
        split_name_len: usize, kind: c_uint, split_id: c_uint, split_inlining: Bool, for_profiling: Bool,
    ) -> &Metadata;
    fn LLVMDIBuilderCreateSubroutineType(
        builder: DIBuilder, file: &Metadata, parameters: *const c_void, count: c_uint, flags: c_uint,
    ) -> &Metadata;
    fn LLVMDIBuilderCreateFunction<'ll>(
        builder: DIBuilder, scope: &Metadata, name: *const u8, name_len: usize, symbol: *const u8, symbol_len: usize,
        file: &Metadata, line: c_uint, ty: &Metadata, local: Bool, definition: Bool, scope_line: c_uint,
        flags: c_uint, optimized: Bool,
    ) -> &'ll Metadata;
    fn LLVMDIBuilderCreateLexicalBlockFile<'ll>(
        builder: DIBuilder, scope: &Metadata, file: &Metadata, discriminator: c_uint,
    ) -> &'ll Metadata;
    fn LLVMDIBuilderCreateDebugLocation<'ll>(
        llcx: &'ll Context, line: c_uint, column: c_uint, scope: &Metadata, inlined_at: Option<&Metadata>,
    ) -> &'ll Metadata;
    fn LLVMSetSubprogram(function: &Value, subprogram: &Metadata);
    fn LLVMSetCurrentDebugLocation(builder: &llvm::Builder<'_>, location: Option<&Value>);
    fn LLVMMetadataAsValue<'ll>(llcx: &'ll Context, metadata: &Metadata) -> &'ll Value;
    fn LLVMValueAsMetadata(value: &Value) -> &Metadata;
    fn LLVMAddModuleFlag(module: &Module, behavior: c_uint, key: *const u8, key_len: usize, value: &Metadata);
    fn LLVMDebugMetadataVersion() -> c_uint;
}

pub(crate) struct LineTables<'ll> {
    builder: DIBuilder,
    /// Serves every function.
    signature: &'ll Metadata,
}

impl<'ll> LineTables<'ll> {
    pub(crate) fn new(tcx: TyCtxt<'_>, module: &'ll Module) -> Option<Self> {
        (tcx.sess.opts.debuginfo != DebugInfo::None).then(|| unsafe {
            let builder = LLVMCreateDIBuilder(module);
            let file = file_named(builder, tcx.crate_name(LOCAL_CRATE).as_str());
            let producer = "rustc_codegen_nvvm";
            #[rustfmt::skip]
            LLVMDIBuilderCreateCompileUnit(
                builder, LANGUAGE_RUST, file, producer.as_ptr(), producer.len(), True,
                null(), 0, 0, null(), 0, LINE_TABLES_ONLY, 0, True, False,
            );
            let signature = LLVMDIBuilderCreateSubroutineType(builder, file, null(), 0, 0);
            Self { builder, signature }
        })
    }

    /// The name has no folder, which would make the PTX depend on where it was compiled.
    fn file(&self, file: &SourceFile) -> &'ll Metadata {
        file_named(
            self.builder,
            &file
                .name
                .display(RemapPathScopeComponents::DEBUGINFO)
                .to_string(),
        )
    }
}

impl Drop for LineTables<'_> {
    fn drop(&mut self) {
        unsafe { LLVMDisposeDIBuilder(self.builder) }
    }
}

fn file_named<'ll>(builder: DIBuilder, name: &str) -> &'ll Metadata {
    unsafe { LLVMDIBuilderCreateFile(builder, name.as_ptr(), name.len(), null(), 0) }
}

impl<'ll, 'tcx> CodegenCx<'ll, 'tcx> {
    fn line_tables(&self) -> &LineTables<'ll> {
        self.dbg_cx.as_ref().expect("line tables were asked for")
    }

    /// Both count from 1. Zero means that the code has no place.
    fn line_and_column(&self, span: Span) -> (c_uint, c_uint) {
        match self.tcx.sess.source_map().lookup_line(span.lo()) {
            Ok(found) if !span.is_dummy() => {
                let column = found.sf.relative_position(span.lo()) - found.sf.lines()[found.line];
                (found.line as c_uint + 1, column.to_u32() + 1)
            }
            _ => (0, 0),
        }
    }

    fn function_scope(&self, def_id: DefId, definition: Option<&'ll Value>) -> Scope<'ll> {
        let (tables, span) = (self.line_tables(), self.tcx.def_span(def_id));
        let source = self.tcx.sess.source_map().lookup_source_file(span.lo());
        let (file, line) = (tables.file(&source), self.line_and_column(span).0);
        let name = self.tcx.opt_item_name(def_id);
        let name = name.as_ref().map_or("closure", Symbol::as_str);
        #[rustfmt::skip]
        let dbg_scope = unsafe {
            LLVMDIBuilderCreateFunction(
                tables.builder, file, name.as_ptr(), name.len(), name.as_ptr(), name.len(),
                file, line, tables.signature, True, True, line, 0, True,
            )
        };
        if let Some(function) = definition {
            unsafe { LLVMSetSubprogram(function, dbg_scope) };
        }
        DebugScope {
            dbg_scope,
            inlined_at: None,
            file_start_pos: source.start_pos,
            file_end_pos: source.end_position(),
        }
    }

    /// A scope is that of its parent, unless it is the body of an inlined call.
    fn scope(
        &self,
        mir: &Body<'tcx>,
        index: SourceScope,
        known: &mut IndexVec<SourceScope, Option<Scope<'ll>>>,
    ) -> Scope<'ll> {
        if let Some(scope) = known[index] {
            return scope;
        }
        let data = &mir.source_scopes[index];
        let mut scope = self.scope(
            mir,
            data.parent_scope.expect("the outermost scope is known"),
            known,
        );
        if let Some((callee, call)) = data.inlined {
            let call = hygiene::walk_chain_collapsed(call, mir.span);
            let inlined_at = Some(self.dbg_loc(
                scope.adjust_dbg_scope_for_span(self, call),
                scope.inlined_at,
                call,
            ));
            scope = DebugScope {
                inlined_at,
                ..self.function_scope(callee.def_id(), None)
            };
        }
        *known[index].insert(scope)
    }
}

impl<'ll, 'tcx> DebugInfoCodegenMethods<'tcx> for CodegenCx<'ll, 'tcx> {
    fn create_function_debug_context(
        &self,
        instance: Instance<'tcx>,
        _: &FnAbi<'tcx, Ty<'tcx>>,
        function: &'ll Value,
        mir: &Body<'tcx>,
    ) -> Option<FunctionDebugContext<'tcx, &'ll Metadata, &'ll Metadata>> {
        self.dbg_cx.as_ref()?;
        let mut known = IndexVec::from_elem(None, &mir.source_scopes);
        known[SourceScope::ZERO] = Some(self.function_scope(instance.def_id(), Some(function)));
        Some(FunctionDebugContext {
            scopes: mir
                .source_scopes
                .indices()
                .map(|index| self.scope(mir, index, &mut known))
                .collect(),
            inlined_function_scopes: Default::default(),
        })
    }

    fn dbg_scope_fn(
        &self,
        instance: Instance<'tcx>,
        _: &FnAbi<'tcx, Ty<'tcx>>,
        definition: Option<&'ll Value>,
    ) -> &'ll Metadata {
        self.function_scope(instance.def_id(), definition).dbg_scope
    }

    fn dbg_loc(
        &self,
        scope: &'ll Metadata,
        inlined_at: Option<&'ll Metadata>,
        span: Span,
    ) -> &'ll Metadata {
        let (line, column) = self.line_and_column(span);
        unsafe { LLVMDIBuilderCreateDebugLocation(self.llcx, line, column, scope, inlined_at) }
    }

    fn extend_scope_to_file(&self, scope: &'ll Metadata, file: &SourceFile) -> &'ll Metadata {
        let tables = self.line_tables();
        unsafe { LLVMDIBuilderCreateLexicalBlockFile(tables.builder, scope, tables.file(file), 0) }
    }

    fn debuginfo_finalize(&self) {
        let Some(tables) = &self.dbg_cx else { return };
        // Without its version, the reader of the bitcode drops all of it.
        let key = "Debug Info Version";
        unsafe {
            LLVMDIBuilderFinalize(tables.builder);
            let version = LLVMValueAsMetadata(self.const_u32(LLVMDebugMetadataVersion()));
            LLVMAddModuleFlag(
                self.llmod,
                WARN_IF_FLAGS_DIFFER,
                key.as_ptr(),
                key.len(),
                version,
            );
        }
    }

    fn create_vtable_debuginfo(
        &self,
        _: Ty<'tcx>,
        _: Option<ExistentialTraitRef<'tcx>>,
        _: &'ll Value,
    ) {
    }

    fn create_dbg_var(&self, _: Symbol, _: Ty<'tcx>, _: &'ll Metadata, _: VariableKind, _: Span) {}
}

impl<'ll, 'tcx> DebugInfoBuilderMethods<'tcx> for Builder<'_, 'll, 'tcx> {
    fn set_dbg_loc(&mut self, location: &'ll Metadata) {
        unsafe {
            LLVMSetCurrentDebugLocation(
                self.llbuilder,
                Some(LLVMMetadataAsValue(self.llcx, location)),
            )
        }
    }

    fn clear_dbg_loc(&mut self) {
        unsafe { LLVMSetCurrentDebugLocation(self.llbuilder, None) }
    }

    fn dbg_var_addr(
        &mut self,
        _: (),
        _: &'ll Metadata,
        _: &'ll Value,
        _: Size,
        _: &[Size],
        _: &Option<Range<Size>>,
    ) {
    }

    fn dbg_var_value(
        &mut self,
        _: (),
        _: &'ll Metadata,
        _: &'ll Value,
        _: Size,
        _: &[Size],
        _: &Option<Range<Size>>,
    ) {
    }

    fn insert_reference_to_gdb_debug_scripts_section_global(&mut self) {}

    fn set_var_name(&mut self, _: &'ll Value, _: &str) {}
}
