//! cuda_std and its macros, for a kernel crate whose project has no copy of ours.
//!
//! They are compiled with the kernels, so a change to them needs no set-up.

use crate::error::Result;
use crate::files::{self, Hash};
use crate::manifest;
use crate::recipe::Files;
use std::path::Path;
use std::sync::LazyLock;
use toml::Table;

const FILES: Files = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));

/// Each package's name and folder.
pub const PACKAGES: [(&str, &str); 2] = [
    ("cuda_std", "cuda_std"),
    ("cuda_std_macros", "kernel-macros"),
];

pub fn is_one(package: &str) -> bool {
    PACKAGES.iter().any(|&(name, _)| name == package)
}

fn parse(manifest: &str) -> Table {
    let table = files::clean(manifest).parse();
    table.expect("the manifests of warplab's own crates are valid")
}

pub fn version(folder: &str) -> Option<toml::Value> {
    let wanted = format!("{folder}/Cargo.toml");
    let (_, manifest) = FILES.iter().find(|(name, _)| *name == wanted)?;
    parse(manifest).get("package")?.get("version").cloned()
}

/// The same in a project's `vendor/`, whose manifests `warplab new` has laid out anew.
pub fn hash() -> &'static str {
    static HASH: LazyLock<String> = LazyLock::new(|| {
        let mut hash = Hash::default();
        for (name, text) in FILES {
            hash.add(name);
            if name.ends_with("Cargo.toml") {
                let mut manifest = parse(text);
                manifest.retain(|key, _| ["dependencies", "features"].contains(&key));
                manifest::add_table(&mut hash, &manifest);
            } else {
                hash.add(text);
            }
        }
        hash.finish()
    });
    &HASH
}

pub fn write(folder: &Path) -> Result<()> {
    FILES
        .iter()
        .try_for_each(|(name, text)| files::write(&folder.join(name), files::clean(text)).map(drop))
}
