//! Turns what Cargo and rustc print into what the user should read.

use crate::recipe::RUST;

/// Cargo's closing lines, which only count what rustc has said.
fn is_summary(line: &str) -> bool {
    line.starts_with("error: could not compile `") && line.contains("previous error")
        || line.starts_with("warning: `") && line.contains(") generated ")
        || line.starts_with("warning: build failed")
        || line.starts_with("For more information about")
        || line.starts_with("Some errors have detailed explanations")
}

pub fn is_crash(printed: &str) -> bool {
    [
        "the compiler unexpectedly panicked",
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

pub fn errors(printed: &str) -> String {
    let mut text = warnings(printed);
    if printed.contains("requires rustc") {
        text +=
            &format!("\n\nnote: kernels are compiled by Rust {RUST}, whichever Rust the host uses");
    }
    if ["can't find crate for `std`", "crate `std`"]
        .iter()
        .any(|sign| printed.contains(sign))
    {
        text += "\n\nnote: a GPU has no `std`: use `core` and `alloc`; a dependency may need \
                 `default-features = false`";
    }
    if printed.contains("`register_attr`") && printed.contains("library:warplab-device") {
        text += "\n\nhelp: the project's copy of warplab is older than this one: run `warplab new --update`";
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
