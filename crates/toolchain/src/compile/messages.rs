//! Turns what Cargo and rustc print into what the user should read.

use crate::manifest::Graph;

pub const RUST_LIMIT: &str = "note: kernels are compiled by Rust 1.63 (edition 2021), which lacks newer syntax and \
    library items; of a dependency, choose a `no_std` release that supports it";

/// Signs that the code may be written for a newer Rust.
const TOO_NEW: [&str; 8] = [
    "[E0658]",
    "requires rustc",
    "found keyword `unsafe`",
    "cannot be declared unsafe",
    "prefix `c` is unknown",
    "unresolved import `core::",
    "found for type `",
    "unsupported output in build script",
];

/// Cargo's closing lines, which only count what rustc has said.
fn is_summary(line: &str) -> bool {
    line.starts_with("error: could not compile `") && line.contains("previous error")
        || line.starts_with("warning: build failed")
        || line.starts_with("For more information about")
        || line.starts_with("Some errors have detailed explanations")
}

pub fn is_crash(printed: &str) -> bool {
    [
        "thread 'rustc' panicked",
        "internal compiler error",
        "(signal: ",
    ]
    .iter()
    .any(|sign| printed.contains(sign))
}

pub fn warnings(printed: &str) -> String {
    let lines: Vec<&str> = printed.lines().filter(|line| !is_summary(line)).collect();
    lines.join("\n").trim().to_owned()
}

pub fn errors(printed: &str, graph: &Graph) -> String {
    let mut failed = printed.lines().filter_map(|line| {
        line.strip_prefix("error: could not compile `")?
            .split('`')
            .next()
    });
    let in_registry_crate =
        failed.any(|name| graph.packages.iter().all(|package| package.name != name));
    let mut text = warnings(printed);
    if in_registry_crate || TOO_NEW.iter().any(|sign| printed.contains(sign)) {
        text += &format!("\n\n{RUST_LIMIT}");
    }
    if printed.contains("can't find crate for `std`") {
        text += "\n\nnote: a GPU has no `std`: a kernel crate starts with `#![no_std]`, and its dependencies \
                 may need `default-features = false`";
    }
    if printed.contains("`#[panic_handler]` function required") {
        text += "\n\nhelp: cuda_std supplies it, once the crate uses cuda_std: write a `#[cuda_std::kernel]` function";
    }
    if is_crash(printed) || printed.contains("libnvvm cannot compile") {
        text += "\n\nnote: this is a fault of the kernel compiler, not of your code: please report it, with the crate";
    }
    if printed.contains("linker `cc` not found") {
        text += "\n\nhelp: install a C compiler, such as gcc: it links the macros that kernels use";
    }
    text
}
