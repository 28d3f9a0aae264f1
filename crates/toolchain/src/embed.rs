//! The one line that a build script needs.

use crate::checked_in::KernelCrate;
use crate::error::{Error, Result};
use crate::files;
use std::env;
use std::path::{Path, PathBuf};

/// From a build script: makes the PTX of the kernel crate at `path` fresh, and writes `$OUT_DIR/ptx.rs`.
/// On failure it prints why, and ends the build.
///
/// ```no_run
/// warplab_toolchain::embed("kernels");
/// ```
///
/// The package then holds the PTX as `include!(concat!(env!("OUT_DIR"), "/ptx.rs"))`, an expression of
/// type `warplab_runtime::Ptx`.
pub fn embed(path: impl AsRef<Path>) {
    embed_as(path, "ptx.rs");
}

/// [`embed`] for a package with several kernel crates: writes `$OUT_DIR/<file_name>`.
pub fn embed_as(path: impl AsRef<Path>, file_name: &str) {
    if let Err(error) = write_expression(path.as_ref(), file_name) {
        match error {
            Error::Compile(messages) => eprintln!("{messages}"),
            error => eprintln!("error: {error}"),
        }
        std::process::exit(1);
    }
}

fn write_expression(path: &Path, file_name: &str) -> Result<()> {
    let folder = |name| {
        let outside = || {
            Error::Input(format!(
                "{name} is not set: call `embed` from a build script"
            ))
        };
        env::var_os(name).map(PathBuf::from).ok_or_else(outside)
    };
    let out = folder("OUT_DIR")?;
    let built = KernelCrate::new(folder("CARGO_MANIFEST_DIR")?, path)?.load()?;
    for file in &built.watched {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    for line in built.warnings.lines() {
        println!("cargo::warning={line}");
    }

    // Copies keep the texts as they were hashed, whatever happens to the originals before rustc runs.
    let table = |kind: &str, texts: &[(String, String)]| -> Result<String> {
        let mut rows = String::new();
        for (index, (name, text)) in texts.iter().enumerate() {
            let copy = out.join(format!("{file_name}.files/{kind}-{index}"));
            files::write(&copy, text)?;
            rows += &format!("({name:?}, include_str!({copy:?})),\n");
        }
        Ok(rows)
    };
    let (modules, sources) = (
        table("module", &built.modules)?,
        table("source", &built.sources)?,
    );
    let expression = format!("warplab_runtime::Ptx::embedded(&[\n{modules}], &[\n{sources}])\n");
    files::write(&out.join(file_name), expression).map(drop)
}
