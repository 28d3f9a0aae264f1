//! Embeds the recipe and the kernel macros, so that an installed binary needs no checkout.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let here = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets this"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets this"));
    for (table, folder) in [
        ("recipe.rs", "recipe"),
        ("macros.rs", "../kernel-macros/src"),
    ] {
        println!("cargo::rerun-if-changed={folder}");
        let mut files = Vec::new();
        list(&here.join(folder), "", &mut files)?;
        files.sort();
        let mut rows = String::new();
        for (name, path) in files {
            writeln!(rows, "({name:?}, include_str!({path:?})),").expect("a String grows");
        }
        fs::write(out.join(table), format!("&[{rows}]"))?;
    }
    Ok(())
}

fn list(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Cargo would take a plain `Cargo.toml` under recipe/ for a package of this repository.
        let name = format!("{prefix}{}", name.trim_end_matches(".in"));
        if path.is_dir() {
            list(&path, &format!("{name}/"), files)?;
        } else if path
            .extension()
            .is_some_and(|end| end == "rs" || end == "in" || end == "patch")
        {
            files.push((name, path));
        }
    }
    Ok(())
}
