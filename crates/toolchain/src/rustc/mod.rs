//! The second compiler: the user's own Rust makes LLVM IR, we adapt that to a GPU, and LLVM's tools make PTX.

mod codegen;
mod components;
mod ir;
mod lower;
mod sysroot;

pub use codegen::Codegen;
#[cfg(feature = "setup")]
pub use components::{LLVM_TOOLS, Rust};
pub use sysroot::Tools;

use crate::recipe::{self, Files};
use std::sync::LazyLock;

/// Everything under stock/.
const FILES: Files = include!(concat!(env!("OUT_DIR"), "/stock.rs"));

/// What both compilers use of the recipe.
const SHARED: [&str; 2] = ["backend/arguments.rs", "sysroot/lib.rs"];

/// Raise this when rustc/ makes other PTX from the same sources.
const REVISION: &str = "4";

/// Covers our part of this compiler, and not Rust's version: PTX stays fresh for a user of another.
pub fn hash() -> &'static str {
    static HASH: LazyLock<String> = LazyLock::new(|| {
        let mut hash = recipe::hash_of(&SHARED);
        for (name, text) in FILES {
            hash.add(name).add(text);
        }
        hash.add(REVISION).finish()
    });
    &HASH
}
