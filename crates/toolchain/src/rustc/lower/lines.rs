//! Gives library code the line of the user's that it is inlined into. LLVM's `.loc` has no chain of callers.

use crate::rustc::ir::{Metadata, text};
use std::collections::HashMap;

pub fn at_users_lines(ir: &str) -> String {
    let metadata = Metadata::parse(ir);
    let mut known = HashMap::<&str, &str>::new();
    let mut moved = String::with_capacity(ir.len());
    for line in ir.lines() {
        match metadata.of(line).filter(|_| line.starts_with(' ')) {
            Some(location) => {
                let users = known.entry(location.name).or_insert_with(|| {
                    let mut frames = location.frames();
                    frames
                        .find(|frame| frame.number("line") > 0 && !frame.is_in_library())
                        .unwrap_or(location)
                        .name
                });
                moved +=
                    &text::replace(line, '!', |name| (name == location.name).then_some(*users));
            }
            None => moved += line,
        }
        moved.push('\n');
    }
    moved
}
