//! Ends each panic in a `trap` of its own, at the user's line.
//!
//! The message or the index stands in a comment. The simulator reads it, and ptxas drops it with all
//! that computes it. See docs/ptx-notes.md.

use crate::asm::inline_asm_call;
use crate::builder::Builder;
use crate::llvm::Value;
use rustc_codegen_ssa::common::IntPredicate;
use rustc_codegen_ssa::traits::*;
use rustc_hir::attrs::{InlineAttr, OptimizeAttr};
use rustc_hir::def::DefKind;
use rustc_hir::def_id::{DefId, LOCAL_CRATE, LocalDefId};
use rustc_hir::{FnRetTy, TyKind};
use rustc_middle::middle::codegen_fn_attrs::{CodegenFnAttrFlags, CodegenFnAttrs};
use rustc_middle::ty::{self, Instance, TyCtxt};
use rustc_span::sym;

/// The functions of `core` whose calls become traps. Every other way to panic leads to one of them.
#[derive(Clone, Copy)]
enum Panic {
    /// Starts with a `fmt::Arguments`.
    Arguments,
    /// Starts with a `&str`.
    Text,
    /// `panic!("{}", value)`.
    Display,
    /// One whose format string would say too little.
    Saying(&'static str),
    Comparison,
    Pattern,
    Index,
    Range,
}

impl Panic {
    fn of(tcx: TyCtxt<'_>, function: DefId) -> Option<Self> {
        if tcx.crate_name(function.krate) != sym::core {
            return None;
        }
        let (module, name) = (
            tcx.opt_item_name(tcx.opt_parent(function)?)?,
            tcx.opt_item_name(function)?,
        );
        Some(match (module.as_str(), name.as_str()) {
            ("panicking", "panic_fmt" | "panic_nounwind_fmt") => Self::Arguments,
            ("panicking", "panic") | ("option", "expect_failed") | ("result", "unwrap_failed") => {
                Self::Text
            }
            ("panicking", "panic_display") => Self::Display,
            ("panicking", "unreachable_display") => {
                Self::Saying("internal error: entered unreachable code")
            }
            ("cell", "panic_already_borrowed") => Self::Saying("RefCell already borrowed"),
            ("cell", "panic_already_mutably_borrowed") => {
                Self::Saying("RefCell already mutably borrowed")
            }
            ("panicking", "assert_failed") => Self::Comparison,
            ("panicking", "assert_matches_failed") => Self::Pattern,
            ("panicking", "panic_bounds_check") => Self::Index,
            ("index", "slice_index_fail") => Self::Range,
            _ => return None,
        })
    }
}

/// The library keeps its ways to panic out of line. Here they are inlined, down to the calls that become traps.
pub(crate) fn adjust_inlining(tcx: TyCtxt<'_>, function: LocalDefId, attrs: &mut CodegenFnAttrs) {
    if !matches!(tcx.crate_name(LOCAL_CRATE), sym::core | sym::alloc)
        || tcx.def_kind(function) != DefKind::Fn
        || tcx.is_foreign_item(function)
    {
        return;
    }
    let output = tcx
        .hir_node_by_def_id(function)
        .fn_decl()
        .map(|decl| decl.output);
    let never_returns =
        matches!(output, Some(FnRetTy::Return(ty)) if matches!(ty.kind, TyKind::Never));
    let out_of_line =
        attrs.inline == InlineAttr::Never || attrs.flags.contains(CodegenFnAttrFlags::COLD);
    if Panic::of(tcx, function.into()).is_some() {
        attrs.inline = InlineAttr::Never;
    } else if never_returns && out_of_line {
        attrs.inline = InlineAttr::Always;
        attrs.optimize = OptimizeAttr::Default;
    }
}

/// The start and the length of a string.
type Text<'ll> = (&'ll Value, &'ll Value);

impl<'ll, 'tcx> Builder<'_, 'll, 'tcx> {
    /// Builds the trap that stands for a call, if `callee` starts a panic.
    pub(crate) fn trap_instead(
        &mut self,
        callee: Instance<'tcx>,
        args: &[&'ll Value],
    ) -> Option<&'ll Value> {
        let (start, len) = match Panic::of(self.tcx, callee.def_id())? {
            Panic::Index => return Some(self.trap("index $0, $1", &args[..2])),
            Panic::Range => {
                let (start, end, len) = (args[0], args[1], args[2]);
                // `start..len` cannot fail, so that was `start..=len`.
                let in_order = self.icmp(IntPredicate::IntULE, start, end);
                let at_len = self.icmp(IntPredicate::IntEQ, end, len);
                let inclusive = self.and(in_order, at_len);
                let inclusive = self.zext(inclusive, self.type_isize());
                let end = self.add(end, inclusive);
                return Some(self.trap("range $0, $1, $2", &[start, end, len]));
            }
            Panic::Text => (args[0], args[1]),
            Panic::Arguments => self.literal_or(args[0], args[1], self.const_str("{}")),
            Panic::Display if matches!(callee.args.type_at(0).kind(), ty::Ref(_, to, _) if to.is_str()) =>
            {
                let align = self.tcx.data_layout.pointer_align().abi;
                let len = self.inbounds_ptradd(args[0], self.const_usize(8));
                (
                    self.load(self.type_ptr(), args[0], align),
                    self.load(self.type_isize(), len, align),
                )
            }
            Panic::Display => self.const_str("{}"),
            Panic::Saying(text) => self.const_str(text),
            Panic::Comparison => {
                let is_eq = self.icmp(
                    IntPredicate::IntEQ,
                    args[0],
                    self.const_null(self.val_ty(args[0])),
                );
                let [eq, ne] = ["==", "!="]
                    .map(|op| self.const_str(&format!("assertion `left {op} right` failed")));
                let unexplained = self.select_text(is_eq, eq, ne);
                self.assertion_message(args, unexplained)
            }
            Panic::Pattern => self.assertion_message(
                args,
                self.const_str("assertion `left matches right` failed"),
            ),
        };
        Some(self.trap("panic $0, $1", &[start, len]))
    }

    fn trap(&mut self, note: &str, operands: &[&'ll Value]) -> &'ll Value {
        let (text, constraints) = (
            format!("trap; // warplab:{note}"),
            vec!["l"; operands.len()].join(","),
        );
        inline_asm_call(self, &text, &constraints, operands, self.type_void(), true).unwrap()
    }

    /// A failed assertion's last arguments are an `Option<fmt::Arguments>` and its location.
    fn assertion_message(&mut self, args: &[&'ll Value], unexplained: Text<'ll>) -> Text<'ll> {
        let &[.., template, tagged_len, _] = args else {
            unreachable!()
        };
        let is_none = self.icmp(
            IntPredicate::IntEQ,
            template,
            self.const_null(self.val_ty(template)),
        );
        let message = self.literal_or(template, tagged_len, unexplained);
        self.select_text(is_none, unexplained, message)
    }

    /// The text of a `fmt::Arguments` with nothing to format, whose second word is `len << 1 | 1`.
    fn literal_or(
        &mut self,
        template: &'ll Value,
        tagged_len: &'ll Value,
        other: Text<'ll>,
    ) -> Text<'ll> {
        let tagged_len = self.ptrtoint(tagged_len, self.type_isize());
        let is_literal = self.trunc(tagged_len, self.type_i1());
        let len = self.lshr(tagged_len, self.const_usize(1));
        self.select_text(is_literal, (template, len), other)
    }

    fn select_text(&mut self, condition: &'ll Value, yes: Text<'ll>, no: Text<'ll>) -> Text<'ll> {
        (
            self.select(condition, yes.0, no.0),
            self.select(condition, yes.1, no.1),
        )
    }
}
