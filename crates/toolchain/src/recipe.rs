//! The files that the toolchain is built from, embedded in this library.

use crate::error::Result;
use crate::files::{self, Hash};
use std::path::Path;

type Files = &'static [(&'static str, &'static str)];

/// Everything under recipe/, by its path there.
const RECIPE: Files = include!(concat!(env!("OUT_DIR"), "/recipe.rs"));

/// The sources of cuda_std_macros. They are compiled with the kernels, so a change needs no set-up.
const MACROS: Files = include!(concat!(env!("OUT_DIR"), "/macros.rs"));

/// Raise this when setup/ installs something else from the same recipe.
const LAYOUT: &str = "1";

pub const HOST: &str = "x86_64-unknown-linux-gnu";
pub const GPU: &str = "nvptx64-nvidia-cuda";

/// conda-forge's packages, by the folder that they go to.
pub const PACKAGES: [(&str, &str); 4] = [
    (
        "rust163",
        "--no-deps rust=1.63.0 rust-std-x86_64-unknown-linux-gnu=1.63.0",
    ),
    ("llvm7", "llvmdev=7.0.1"),
    // Before 12.8, libnvvm loses the wrap in `x.wrapping_add(1) as i64 * 10`, and 13 drops `sm_70`.
    (
        "cuda",
        "--no-deps cuda-nvvm-impl=12.9.86 cuda-nvvm-tools=12.9.86 cuda-cudart-dev_linux-64=12.9.79",
    ),
    // As old as the oldest driver that we support.
    ("ptxas", "--no-deps cuda-nvcc-tools=12.2.140"),
];

/// The releases of rust-cuda that the patches apply to.
pub const RELEASES: [(&str, &str); 3] = [
    ("rustc_codegen_nvvm", "0.3.0"),
    ("cuda_builder", "0.3.0"),
    ("cuda_std", "0.2.2"),
];

fn hash_files(files: Files, prefix: &str) -> Hash {
    let mut hash = Hash::default();
    for (name, text) in files.iter().filter(|(name, _)| name.starts_with(prefix)) {
        hash.add(name).add(text);
    }
    hash
}

fn write_files(files: Files, folder: &Path) -> Result<()> {
    files
        .iter()
        .try_for_each(|(name, text)| files::write(&folder.join(name), files::clean(text)).map(drop))
}

/// Names this version of the toolchain.
pub fn hash() -> String {
    hash_files(RECIPE, "")
        .add(LAYOUT)
        .add(format!("{PACKAGES:?}{RELEASES:?}"))
        .finish()
}

/// The hash of one of the recipe's folders.
pub fn hash_of(folder: &str) -> Hash {
    hash_files(RECIPE, &format!("{folder}/"))
}

/// Writes the recipe's folders into `work`.
pub fn write(work: &Path) -> Result<()> {
    files::remove(&work.join("patches"))?;
    write_files(RECIPE, work)
}

/// The text of the recipe's first kernel crate, as manifest and source.
pub fn write_first_kernel(folder: &Path) -> Result<()> {
    for (name, text) in RECIPE {
        if let Some(name) = name.strip_prefix("kernel/") {
            files::write(&folder.join(name), text)?;
        }
    }
    Ok(())
}

pub fn macros_hash() -> String {
    hash_files(MACROS, "").finish()
}

/// Writes cuda_std_macros as a package whose dependencies the toolchain holds.
pub fn write_macros(folder: &Path) -> Result<()> {
    let manifest = toml::toml! {
        package = { name = "cuda_std_macros", version = "0.2.0", edition = "2021" }
        lib = { proc-macro = true }
        dependencies = { proc-macro2 = "1", quote = "1", syn = { version = "1", features = ["full"] } }
    };
    files::write(&folder.join("Cargo.toml"), manifest.to_string())?;
    write_files(MACROS, &folder.join("src"))
}
