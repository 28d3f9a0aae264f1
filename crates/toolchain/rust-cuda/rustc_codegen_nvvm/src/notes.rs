//! The comments that give the simulator Rust's names and layouts. See docs/ptx-notes.md.

use crate::context::CodegenCx;
use crate::library::set_note;
use crate::llvm::{self, Value};
use rustc_hir::def_id::DefId;
use rustc_hir::{ExprKind, Node, PatKind};
use rustc_middle::ty::layout::{LayoutOf, TyAndLayout};
use rustc_middle::ty::print::with_no_trimmed_paths;
use rustc_middle::ty::{self, Ty, TyCtxt};
use rustc_span::{ExpnKind, Span, Symbol};
use rustc_target::callconv::{FnAbi, PassMode};

pub(crate) fn kernel<'tcx>(
    cx: &CodegenCx<'_, 'tcx>,
    function: &Value,
    def_id: DefId,
    abi: &FnAbi<'tcx, Ty<'tcx>>,
) {
    let kernel = String::from_utf8_lossy(llvm::get_value_name(function));
    let (mut notes, mut index) = (String::new(), 0);
    for (arg, name) in abi.args.iter().zip(cx.tcx.fn_arg_idents(def_id)) {
        let suffixes: &[&str] = match arg.mode {
            PassMode::Ignore => &[],
            PassMode::Pair(..) => &["", ".len"],
            _ => &[""],
        };
        // A pattern has no name.
        let name = name.as_ref().map_or("_", |name| name.as_str());
        for suffix in suffixes {
            notes += &format!("// warplab:param {kernel} {index} {name}{suffix}\n");
            if !arg.layout.ty.is_scalar() && !arg.layout.ty.is_ref() {
                notes += &format!(
                    "// warplab:layout {kernel} {index} {}\n",
                    layout(cx, arg.layout)
                );
            }
            index += 1;
        }
    }
    set_note(function, "warplab-notes", &notes);
}

/// `size:align:offset+size,...`, with a struct's fields in the order of their declaration.
fn layout<'tcx>(cx: &CodegenCx<'_, 'tcx>, layout: TyAndLayout<'tcx>) -> String {
    let count = if layout.ty.is_array() || layout.ty.is_enum() {
        0
    } else {
        layout.fields.count()
    };
    let field = |i| {
        format!(
            "{}+{}",
            layout.fields.offset(i).bytes(),
            layout.field(cx, i).size.bytes()
        )
    };
    let fields: Vec<String> = (0..count).map(field).collect();
    format!(
        "{}:{}:{}",
        layout.size.bytes(),
        layout.align.abi.bytes(),
        fields.join(",")
    )
}

pub(crate) fn variable<'tcx>(
    cx: &CodegenCx<'_, 'tcx>,
    global: &Value,
    def_id: DefId,
    ty: Ty<'tcx>,
) -> String {
    let symbol = String::from_utf8_lossy(llvm::get_value_name(global));
    let name = name_of_let(cx.tcx, def_id)
        .unwrap_or_else(|| cx.tcx.item_name(cx.tcx.typeck_root_def_id(def_id)));
    let element = element(cx, cx.layout_of(ty));
    let (bytes, ty) = (
        element.size.bytes(),
        with_no_trimmed_paths!(element.ty.to_string()),
    );
    format!("// warplab:variable {symbol} {name} {bytes} {ty}\n")
}

/// The element of the array inside wrappers such as `UnsafeCell`, or else the wrapped value.
fn element<'tcx>(cx: &CodegenCx<'_, 'tcx>, layout: TyAndLayout<'tcx>) -> TyAndLayout<'tcx> {
    match layout.ty.kind() {
        ty::Array(..) => layout.field(cx, 0),
        ty::Adt(def, _) if !def.is_enum() => {
            let fields = (0..layout.fields.count()).map(|i| layout.field(cx, i));
            match fields.filter(|field| !field.is_zst()).collect::<Vec<_>>()[..] {
                [only] => element(cx, only),
                _ => layout,
            }
        }
        _ => layout,
    }
}

fn comes_from(span: Span, macro_name: &str) -> bool {
    let kind = span.ctxt().outer_expn_data().kind;
    matches!(kind, ExpnKind::Macro(_, path) if path.as_str().rsplit("::").next() == Some(macro_name))
}

/// For the closure inside `shared_array!`, the variable or field that the macro initialises.
fn name_of_let(tcx: TyCtxt<'_>, def_id: DefId) -> Option<Symbol> {
    let id = def_id.as_local()?;
    if !tcx.is_closure_like(def_id) {
        return None;
    }
    let mut child = tcx.local_def_id_to_hir_id(id);
    let mut place_in_tuple = None;
    for (parent, node) in tcx.hir_parent_iter(child) {
        match node {
            Node::Expr(expr) if let ExprKind::Tup(parts) = expr.kind => {
                place_in_tuple = parts.iter().position(|part| part.hir_id == child)
            }
            Node::ExprField(field) => return Some(field.ident.name),
            Node::LetStmt(local) if comes_from(local.pat.span, "shared") => place_in_tuple = None,
            Node::LetStmt(local) => {
                let pattern = match (&local.pat.kind, place_in_tuple) {
                    (PatKind::Tuple(parts, rest), Some(place)) if rest.as_opt_usize().is_none() => {
                        parts.get(place)?
                    }
                    _ => local.pat,
                };
                return match pattern.kind {
                    PatKind::Binding(_, _, name, _) => Some(name.name),
                    _ => None,
                };
            }
            // A function that only returns the array names it.
            Node::Item(_) | Node::ImplItem(_) | Node::TraitItem(_) => {
                return node.ident().map(|name| name.name);
            }
            _ => {}
        }
        child = parent;
    }
    None
}
