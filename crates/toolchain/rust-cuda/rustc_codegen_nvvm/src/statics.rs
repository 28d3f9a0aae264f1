//! The statics that PTX cannot express. Each is an error only once a kernel reaches it.

use crate::context::CodegenCx;
use crate::library::Notes;
use rustc_abi::{AddressSpace, Size};
use rustc_data_structures::fx::{FxHashMap, FxHashSet};
use rustc_hir::def::DefKind;
use rustc_hir::def_id::DefId;
use rustc_middle::mir::interpret::{Allocation, GlobalAlloc, alloc_range};
use rustc_middle::ty::{Instance, TyCtxt};
use rustc_session::Session;
use rustc_span::{RemapPathScopeComponents, Symbol};

pub const SHARED: AddressSpace = AddressSpace(3);
const CONSTANT: AddressSpace = AddressSpace(4);
const LOCAL: AddressSpace = AddressSpace(5);

const CONSTANT_BYTES: usize = 64 << 10;

/// Starts a note that is an error.
pub const REFUSED: &str = "refused: ";
/// Starts the last part of a note, which names a static that kernels can change.
const MUTABLE: &str = "\nmutable: ";

/// Whether this is memory that a static refers to, with no name or type of its own.
pub(crate) fn is_nested(tcx: TyCtxt<'_>, def_id: DefId) -> bool {
    matches!(tcx.def_kind(def_id), DefKind::Static { nested: true, .. })
}

/// The note that refuses a static, if it needs one.
pub(crate) fn refusal(cx: &CodegenCx<'_, '_>, def_id: DefId, value: &Allocation) -> Option<String> {
    let space_of = |def_id| cx.static_addrspace(Instance::mono(cx.tcx, def_id));
    let (space, span) = (space_of(def_id), cx.tcx.def_span(def_id));
    let reached = statics_reached(cx, value);
    let is_zero = || {
        value
            .inspect_with_uninit_and_ptr_outside_interpreter(0..value.len())
            .iter()
            .all(|&byte| byte == 0)
    };
    let (problem, help) = if space == LOCAL {
        ("cannot be in local memory", "use a local variable")
    } else if space == SHARED && !(is_zero() && value.provenance().ptrs().is_empty()) {
        (
            "is in shared memory, which cannot have an initial value",
            "use `shared_array!`, and fill it in the kernel",
        )
    } else if space == CONSTANT && value.len() > CONSTANT_BYTES {
        (
            "is larger than the 64 KiB of constant memory",
            "make it a plain `static`, which is in global memory",
        )
    } else if reached.contains(&def_id) {
        (
            "refers to itself, which PTX cannot express",
            "link the statics by index",
        )
    } else if reached.iter().any(|&other| space_of(other) == SHARED) {
        (
            "refers to shared memory, whose address exists only in a block",
            "take that address in the kernel",
        )
    } else {
        if space == SHARED
            && value
                .init_mask()
                .is_range_initialized(alloc_range(Size::ZERO, value.size()))
                .is_ok()
        {
            cx.tcx.dcx().span_warn(
                span,
                "shared memory does not start as zeros: write each element before reading it",
            );
        }
        return None;
    };
    let (name, place) = name_and_place(cx.tcx, def_id);
    Some(format!(
        "{REFUSED}the static `{name}` {problem}\n --> {place}\nhelp: {help}"
    ))
}

fn name_and_place(tcx: TyCtxt<'_>, def_id: DefId) -> (Symbol, String) {
    let def_id = if is_nested(tcx, def_id) {
        tcx.parent(def_id)
    } else {
        def_id
    };
    let span = tcx.def_span(def_id).source_callsite();
    let place = tcx
        .sess
        .source_map()
        .span_to_string(span, RemapPathScopeComponents::DEBUGINFO);
    (
        tcx.item_name(def_id),
        place.split(": ").next().unwrap_or_default().into(),
    )
}

/// What ends the note of a static that kernels can change. It is empty for any other.
pub(crate) fn mutable(cx: &CodegenCx<'_, '_>, def_id: DefId, value: &Allocation) -> String {
    // Each block has its own shared memory, and the host sets constant memory in every module.
    let space = cx.static_addrspace(Instance::mono(cx.tcx, def_id));
    if value.mutability.is_not() || value.len() == 0 || space == SHARED || space == CONSTANT {
        return String::new();
    }
    let (name, place) = name_and_place(cx.tcx, def_id);
    format!("{MUTABLE}{name} {place}")
}

/// The first module that uses each mutable static, by its symbol.
#[derive(Default)]
pub(crate) struct Owners(FxHashMap<String, String>);

impl Owners {
    /// Takes the marks of `mutable` out of a module's notes, and refuses a static that an earlier module has.
    pub(crate) fn claim(&mut self, sess: &Session, module: &str, notes: &mut Notes) {
        for (symbol, note) in notes {
            let Some(start) = note.find(MUTABLE) else {
                continue;
            };
            let mark = note.split_off(start);
            let (name, place) = mark[MUTABLE.len()..].split_once(' ').unwrap();
            let first = self
                .0
                .entry(symbol.clone())
                .or_insert_with(|| module.into());
            if first != module {
                sess.dcx().err(format!(
                    "the mutable static `{name}` would be two copies, in `{first}.ptx` and `{module}.ptx`\n --> {place}\n\
                     help: put the kernels that use it in one top-level module, with one `compute`, or pass them a buffer"
                ));
            }
        }
    }
}

/// The statics that a value's references lead to, in any number of steps.
fn statics_reached(cx: &CodegenCx<'_, '_>, value: &Allocation) -> FxHashSet<DefId> {
    let targets = |value: &Allocation| {
        value
            .provenance()
            .ptrs()
            .iter()
            .map(|&(_, target)| target.alloc_id())
            .collect::<Vec<_>>()
    };
    let (mut pending, mut seen, mut reached) =
        (targets(value), FxHashSet::default(), FxHashSet::default());
    while let Some(target) = pending.pop() {
        let next = match cx.tcx.global_alloc(target) {
            _ if !seen.insert(target) => None,
            GlobalAlloc::Memory(memory) => Some(memory),
            GlobalAlloc::Static(def_id)
                if reached.insert(def_id) && !cx.tcx.is_foreign_item(def_id) =>
            {
                cx.tcx.eval_static_initializer(def_id).ok()
            }
            _ => None,
        };
        pending.extend(next.into_iter().flat_map(|memory| targets(memory.inner())));
    }
    reached
}
