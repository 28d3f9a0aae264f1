//! A GPU formats no panic, so a message with arguments becomes its format string.
//!
//! Only the syntax tree still has that string, and only MIR can be changed after the types are checked.

use rustc_ast::visit::{self, Visitor};
use rustc_ast::{Expr, ExprKind, FormatArgs, FormatArgsPiece, LitKind};
use rustc_data_structures::fx::FxHashMap;
use rustc_hir::LangItem;
use rustc_hir::def_id::LocalDefId;
use rustc_interface::DEFAULT_QUERY_PROVIDERS;
use rustc_middle::mir::interpret::CTFE_ALLOC_SALT;
use rustc_middle::mir::{Body, Const, ConstOperand, ConstValue, Operand, TerminatorKind};
use rustc_middle::ty::{Ty, TyCtxt};
use rustc_middle::util::Providers;
use rustc_span::{Span, Spanned, SyntaxContext, sym};
use std::sync::OnceLock;

const PANIC_MACROS: [&str; 5] = [
    "panic_2015",
    "panic_2021",
    "assert_eq",
    "assert_ne",
    "assert_matches",
];

/// The format string of each expansion of `format_args!` in this crate.
static FORMAT_STRINGS: OnceLock<FxHashMap<SyntaxContext, String>> = OnceLock::new();

pub(crate) fn provide(providers: &mut Providers) {
    providers.queries.hir_crate = |tcx, ()| {
        let mut collector = Collector {
            tcx,
            strings: FxHashMap::default(),
        };
        collector.visit_crate(&tcx.resolver_for_lowering().borrow().1);
        FORMAT_STRINGS
            .set(collector.strings)
            .expect("a process compiles one crate");
        (DEFAULT_QUERY_PROVIDERS.queries.hir_crate)(tcx, ())
    };
    providers.queries.mir_drops_elaborated_and_const_checked = |tcx, function: LocalDefId| {
        let mut body = (DEFAULT_QUERY_PROVIDERS
            .queries
            .mir_drops_elaborated_and_const_checked)(tcx, function)
        .steal();
        replace_messages(tcx, &mut body);
        tcx.alloc_steal_mir(body)
    };
}

struct Collector<'tcx> {
    tcx: TyCtxt<'tcx>,
    strings: FxHashMap<SyntaxContext, String>,
}

impl Visitor<'_> for Collector<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        if let ExprKind::FormatArgs(format) = &expr.kind {
            self.strings
                .insert(expr.span.ctxt(), format_string(self.tcx, format));
        }
        visit::walk_expr(self, expr);
    }
}

/// An argument that is itself text stands in its place, as the message of `todo!` does.
fn format_string(tcx: TyCtxt<'_>, format: &FormatArgs) -> String {
    let text = |piece: &FormatArgsPiece| {
        let placeholder = match piece {
            FormatArgsPiece::Literal(text) => return Some(text.to_string()),
            FormatArgsPiece::Placeholder(placeholder) => placeholder,
        };
        match &format
            .arguments
            .all_args()
            .get(placeholder.argument.index.ok()?)?
            .expr
            .kind
        {
            ExprKind::FormatArgs(inner) => Some(format_string(tcx, inner)),
            ExprKind::Lit(token)
                if let Ok(LitKind::Str(text, _)) = LitKind::from_token_lit(*token) =>
            {
                Some(text.to_string())
            }
            _ => tcx
                .sess
                .source_map()
                .span_to_snippet(placeholder.span?)
                .ok(),
        }
    };
    format
        .template
        .iter()
        .map(|piece| text(piece).unwrap_or_else(|| "{}".into()))
        .collect()
}

/// The format string of the call of `Arguments::new` at `span`, if a panic's macro made that call.
fn panic_message(tcx: TyCtxt<'_>, span: Span) -> Option<&'static str> {
    let format_args = span.ctxt().outer_expn_data().call_site.ctxt();
    let user = format_args
        .outer_expn_data()
        .call_site
        .ctxt()
        .outer_expn_data()
        .macro_def_id?;
    let panics = tcx.crate_name(user.krate) == sym::core
        && PANIC_MACROS.contains(&tcx.item_name(user).as_str());
    FORMAT_STRINGS
        .get()?
        .get(&format_args)
        .filter(|_| panics)
        .map(String::as_str)
}

/// Turns `Arguments::new(template, values)` into `Arguments::from_str_nonconst(format_string)`.
fn replace_messages<'tcx>(tcx: TyCtxt<'tcx>, body: &mut Body<'tcx>) {
    for block in body.basic_blocks.as_mut_preserves_cfg() {
        let terminator = block.terminator_mut();
        let span = terminator.source_info.span;
        if let TerminatorKind::Call {
            func,
            args,
            destination,
            ..
        } = &mut terminator.kind
            && let Some((callee, _)) = func.const_fn_def()
            && tcx.opt_item_name(callee) == Some(sym::new)
            && let Some(made) = destination.ty(&body.local_decls, tcx).ty.ty_adt_def()
            && tcx.is_lang_item(made.did(), LangItem::FormatArguments)
            && let Some(message) = panic_message(tcx, span)
        {
            // This tells incremental compilation that the result depends on the syntax tree.
            tcx.resolver_for_lowering();

            let mut from_str = tcx
                .associated_items(tcx.parent(callee))
                .filter_by_name_unhygienic(sym::from_str_nonconst);
            let from_str = from_str.next().expect("it stands beside `new`").def_id;
            *func = Operand::function_handle(tcx, from_str, [tcx.lifetimes.re_erased.into()], span);

            let alloc_id = tcx.allocate_bytes_dedup(message.as_bytes(), CTFE_ALLOC_SALT);
            let ty = Ty::new_imm_ref(tcx, tcx.lifetimes.re_erased, tcx.types.str_);
            let const_ = Const::Val(
                ConstValue::Slice {
                    alloc_id,
                    meta: message.len() as u64,
                },
                ty,
            );
            let node = Operand::Constant(Box::new(ConstOperand {
                span,
                user_ty: None,
                const_,
            }));
            *args = Box::new([Spanned { node, span }]);
        }
    }
}
