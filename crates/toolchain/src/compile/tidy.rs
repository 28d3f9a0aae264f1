//! Cuts the backend's output into modules, and removes what only adds bulk.

use crate::files;
use std::path::Path;

/// The line with which the backend starts each module.
const MODULE: &str = "// warplab:module ";

/// ptxas wants a name in every inlined `.loc`. Nothing reads it, so all of them share this one.
const NAME_LABEL: &str = "$L__inlined";
const NAME_SECTION: &str = "\t.section\t.debug_str\n\t{\n$L__inlined:\n.b8 102,110,0\n\t}\n";

/// `(family, PTX)` for each module.
pub fn modules(output: &str) -> Vec<(String, String)> {
    let parts = output
        .split(MODULE)
        .filter_map(|part| part.split_once('\n'));
    parts
        .map(|(family, ptx)| (family.to_owned(), tidy(ptx)))
        .collect()
}

fn tidy(ptx: &str) -> String {
    let code = ptx.split("\t.section\t.debug_str").next().unwrap_or(ptx);
    let mut tidy = String::with_capacity(code.len());
    for line in code.lines() {
        let words = line.trim();
        if is_noise(words) || words.is_empty() && tidy.ends_with("\n\n") {
            continue;
        }
        tidy += &tidy_file(line)
            .or_else(|| tidy_location(line))
            .unwrap_or_else(|| line.trim_end().to_owned());
        tidy.push('\n');
    }
    if tidy.contains(NAME_LABEL) {
        tidy += NAME_SECTION;
    }
    tidy
}

fn is_noise(line: &str) -> bool {
    matches!(line, "// begin inline asm" | "// end inline asm")
        || line.starts_with("// .globl")
        || line.starts_with("// ") && line.ends_with(" has been demoted")
}

fn tidy_location(line: &str) -> Option<String> {
    let (place, rest) = line.split_once(", function_name ")?;
    let (_, inlined_at) = rest.split_once(',')?;
    Some(format!("{place}, function_name {NAME_LABEL},{inlined_at}"))
}

/// Resolves the `..` that a `#[path]` attribute leaves in a file's name.
fn tidy_file(line: &str) -> Option<String> {
    let (number, rest) = line.strip_prefix("\t.file\t")?.split_once('"')?;
    let name = files::normalize(Path::new(rest.strip_suffix('"')?));
    let name = name.to_string_lossy().replace("library:rust/", "library:");
    Some(format!("\t.file\t{number}\"{name}\""))
}
