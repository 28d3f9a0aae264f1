//! A function that a PTX module exports, as it travels from code generation to the link step.

use crate::attributes::NvvmAttributes;
use crate::context::CodegenCx;
use crate::library::set_note;
use crate::llvm::Value;
use rustc_hir::def_id::DefId;
use rustc_hir::definitions::DefPathData;

pub struct Entry {
    pub symbol: String,
    /// The top-level Rust module that holds it, or the crate.
    pub family: String,
    pub kernel: bool,
    /// As text, too, these sort from the lowest. It is empty for a function that is no kernel.
    pub compute: String,
    /// Zero where the source sets none.
    pub max_threads: u32,
    pub min_blocks: u32,
}

impl Entry {
    pub(crate) fn mark(
        cx: &CodegenCx<'_, '_>,
        function: &Value,
        def_id: DefId,
        attrs: &NvvmAttributes,
    ) {
        let family = match cx.tcx.def_path(def_id).data.first().map(|part| part.data) {
            Some(DefPathData::TypeNs(module)) => module,
            _ => cx.tcx.crate_name(def_id.krate),
        };
        let compute = attrs.compute.as_ref().map_or("", |n| n.as_str());
        let [threads, blocks] = [attrs.max_threads, attrs.min_blocks].map(|n| n.unwrap_or(0));
        set_note(
            function,
            "warplab-entry",
            &format!("{family} {} {compute} {threads} {blocks}", attrs.kernel),
        );
    }

    pub fn parse((symbol, note): &(String, String)) -> Self {
        let words: Vec<&str> = note.split(' ').collect();
        let number = |index: usize| words[index].parse().unwrap();
        Self {
            symbol: symbol.clone(),
            family: words[0].into(),
            kernel: words[1] == "true",
            compute: words[2].into(),
            max_threads: number(3),
            min_blocks: number(4),
        }
    }
}
