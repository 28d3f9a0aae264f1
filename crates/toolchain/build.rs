//! Embeds the sources of both compilers and of cuda_std, so that an installed binary needs no checkout.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const RECIPE: [(&str, &str); 2] = [("", "recipe"), ("rust-cuda", "rust-cuda")];
const LIBRARIES: [(&str, &str); 4] = [
    ("cuda_std/Cargo.toml", "../cuda_std/Cargo.toml"),
    ("cuda_std/src", "../cuda_std/src"),
    ("kernel-macros/Cargo.toml", "../kernel-macros/Cargo.toml"),
    ("kernel-macros/src", "../kernel-macros/src"),
];
const STOCK: [(&str, &str); 1] = [("", "stock")];
const ENDINGS: [&str; 6] = ["cpp", "h", "in", "ll", "rs", "toml"];

fn main() -> io::Result<()> {
    let here = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets this"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets this"));
    for (table, parts) in [
        ("recipe.rs", &RECIPE[..]),
        ("libraries.rs", &LIBRARIES),
        ("stock.rs", &STOCK),
    ] {
        let mut files = Vec::new();
        for (name, path) in parts {
            println!("cargo::rerun-if-changed={path}");
            list(name, &here.join(path), &mut files)?;
        }
        files.sort();
        let mut rows = String::new();
        for (name, path) in files {
            writeln!(rows, "({name:?}, include_str!({path:?})),").expect("a String grows");
        }
        fs::write(out.join(table), format!("&[{rows}]"))?;
    }
    Ok(())
}

fn list(name: &str, path: &Path, files: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    if path.is_dir() && !path.ends_with("target") {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let name = format!("{name}/{}", entry.file_name().display());
            list(name.trim_start_matches('/'), &entry.path(), files)?;
        }
    } else if ENDINGS
        .iter()
        .any(|&end| path.extension() == Some(end.as_ref()))
    {
        // Cargo would take a plain `Cargo.toml` under recipe/ for a package of this repository.
        files.push((name.trim_end_matches(".in").to_owned(), path.to_owned()));
    }
    Ok(())
}
