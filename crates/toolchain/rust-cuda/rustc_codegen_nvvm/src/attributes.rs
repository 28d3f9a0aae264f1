use crate::context::CodegenCx;
use crate::llvm::{self, AttributePlace::*, Value};
use rustc_ast::LitKind;
use rustc_hir::Attribute;
use rustc_hir::attrs::{HasAttrs, InlineAttr, OptimizeAttr};
use rustc_hir::def::DefKind;
use rustc_hir::def_id::DefId;
use rustc_interface::DEFAULT_QUERY_PROVIDERS;
use rustc_middle::middle::codegen_fn_attrs::CodegenFnAttrFlags;
use rustc_middle::ty::{self, TyCtxt};
use rustc_middle::util::Providers;
use rustc_session::{Session, config::OptLevel};
use rustc_span::{Ident, Symbol, sym};

/// The backend's own attributes are `#[nvvm_internal::NAME]`.
const TOOL: &str = "nvvm_internal";

pub(crate) fn provide(providers: &mut Providers) {
    // No crate needs a `#![register_tool]`.
    providers.queries.registered_tools = |tcx, ()| {
        let mut tools = (DEFAULT_QUERY_PROVIDERS.queries.registered_tools)(tcx, ());
        tools.insert(Ident::from_str(TOOL));
        tools
    };
    providers.queries.codegen_fn_attrs = |tcx, function| {
        let mut attrs = (DEFAULT_QUERY_PROVIDERS.queries.codegen_fn_attrs)(tcx, function);
        crate::panics::adjust_inlining(tcx, function, &mut attrs);
        // Inlining its MIR would go round the body that the backend gives it.
        if crate::override_fns::is_exact_in_libm(tcx, function.into()) {
            attrs.inline = InlineAttr::Never;
        }
        attrs
    };
    // Inlined into another crate's MIR, libm's products would be fused like that crate's own.
    providers.queries.cross_crate_inlinable = |tcx, function| {
        let is_libm_fn = crate::override_fns::is_in_libm(tcx, function.into())
            && tcx.def_kind(function) == DefKind::Fn;
        !is_libm_fn && (DEFAULT_QUERY_PROVIDERS.queries.cross_crate_inlinable)(tcx, function)
    };
}

#[inline] // so meta
fn inline(val: &'_ Value, inline: InlineAttr) {
    use InlineAttr::*;
    match inline {
        Hint => llvm::Attribute::InlineHint.apply_llfn(Function, val),
        Always | Force { .. } => llvm::Attribute::AlwaysInline.apply_llfn(Function, val),
        Never => llvm::Attribute::NoInline.apply_llfn(Function, val),
        None => {}
    }
}

pub(crate) fn default_optimisation_attrs(sess: &Session, llfn: &'_ Value) {
    match sess.opts.optimize {
        OptLevel::Size => {
            llvm::Attribute::MinSize.unapply_llfn(Function, llfn);
            llvm::Attribute::OptimizeForSize.apply_llfn(Function, llfn);
            llvm::Attribute::OptimizeNone.unapply_llfn(Function, llfn);
        }
        OptLevel::SizeMin => {
            llvm::Attribute::MinSize.apply_llfn(Function, llfn);
            llvm::Attribute::OptimizeForSize.apply_llfn(Function, llfn);
            llvm::Attribute::OptimizeNone.unapply_llfn(Function, llfn);
        }
        OptLevel::No => {
            llvm::Attribute::MinSize.unapply_llfn(Function, llfn);
            llvm::Attribute::OptimizeForSize.unapply_llfn(Function, llfn);
            llvm::Attribute::OptimizeNone.unapply_llfn(Function, llfn);
        }
        _ => {}
    }
}

/// Whether a function is one of core's, not generic, that format values or parse floats.
/// Inlined into one another, they make 80,000 lines of PTX of a `format!` with a few floats.
fn converts_text<'tcx>(cx: &CodegenCx<'_, 'tcx>, instance: ty::Instance<'tcx>) -> bool {
    const MODULES: [&str; 4] = ["::fmt::", "::flt2dec::", "::dec2flt::", "::bignum::"];
    let def_id = instance.def_id();
    cx.tcx.crate_name(def_id.krate) == sym::core
        && instance.args.non_erasable_generics().next().is_none()
        && {
            let path = cx.tcx.def_path(def_id).to_string_no_crate_verbose();
            MODULES.iter().any(|module| path.contains(module))
        }
}

/// Composite function which sets LLVM attributes for function depending on its AST (`#[attribute]`)
/// attributes.
pub(crate) fn from_fn_attrs<'ll, 'tcx>(
    cx: &CodegenCx<'ll, 'tcx>,
    llfn: &'ll Value,
    instance: ty::Instance<'tcx>,
) {
    let codegen_fn_attrs = cx.tcx.codegen_instance_attrs(instance.def);

    match codegen_fn_attrs.optimize {
        OptimizeAttr::Default | OptimizeAttr::DoNotOptimize => {
            default_optimisation_attrs(cx.tcx.sess, llfn);
        }
        OptimizeAttr::Speed => {
            llvm::Attribute::MinSize.unapply_llfn(Function, llfn);
            llvm::Attribute::OptimizeForSize.unapply_llfn(Function, llfn);
            llvm::Attribute::OptimizeNone.unapply_llfn(Function, llfn);
        }
        OptimizeAttr::Size => {
            llvm::Attribute::MinSize.apply_llfn(Function, llfn);
            llvm::Attribute::OptimizeForSize.apply_llfn(Function, llfn);
            llvm::Attribute::OptimizeNone.unapply_llfn(Function, llfn);
        }
    }

    let inline_attr = if crate::override_fns::is_exact_in_libm(cx.tcx, instance.def_id()) {
        InlineAttr::Hint
    } else if codegen_fn_attrs.inline == InlineAttr::None && instance.def.requires_inline(cx.tcx) {
        InlineAttr::Hint
    } else if codegen_fn_attrs.inline == InlineAttr::None && converts_text(cx, instance) {
        InlineAttr::Never
    } else {
        codegen_fn_attrs.inline
    };
    inline(llfn, inline_attr);

    if codegen_fn_attrs.flags.contains(CodegenFnAttrFlags::COLD) {
        llvm::Attribute::Cold.apply_llfn(Function, llfn);
    }
    if codegen_fn_attrs
        .flags
        .contains(CodegenFnAttrFlags::FFI_PURE)
    {
        llvm::Attribute::ReadOnly.apply_llfn(Function, llfn);
    }
    if codegen_fn_attrs
        .flags
        .contains(CodegenFnAttrFlags::FFI_CONST)
    {
        llvm::Attribute::ReadNone.apply_llfn(Function, llfn);
    }
}

// inspired by rust-gpu's attribute handling
#[derive(Default, Clone, PartialEq)]
pub(crate) struct NvvmAttributes {
    pub kernel: bool,
    pub used: bool,
    pub addrspace: Option<u32>,
    pub compute: Option<Symbol>,
    pub max_threads: Option<u32>,
    pub min_blocks: Option<u32>,
}

impl NvvmAttributes {
    pub fn parse(tcx: TyCtxt<'_>, def_id: DefId) -> Self {
        let mut parsed = Self::default();
        for attr in def_id
            .get_attrs(&tcx)
            .iter()
            .filter(|attr| matches!(attr, Attribute::Unparsed(_)))
        {
            let [tool, name] = attr.path()[..] else {
                continue;
            };
            let literal = || attr.meta_item_list()?.first()?.lit().cloned();
            let number = || match literal()?.kind {
                LitKind::Int(value, _) => Some(u32::try_from(value.get()).unwrap_or(u32::MAX)),
                _ => None,
            };
            match (tool.as_str(), name.as_str()) {
                (TOOL, "kernel") => parsed.kernel = true,
                (TOOL, "used") => parsed.used = true,
                (TOOL, "addrspace") => parsed.addrspace = number(),
                (TOOL, "compute") => parsed.compute = literal().map(|literal| literal.symbol),
                (TOOL, "max_threads") => parsed.max_threads = number(),
                (TOOL, "min_blocks") => parsed.min_blocks = number(),
                _ => {}
            }
        }
        parsed
    }
}
