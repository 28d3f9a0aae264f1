//! What the set-up needs of this machine, checked before anything is downloaded.

use super::sources::Route;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::process;
use std::path::Path;

/// The stages at their largest, with the package caches.
const NEEDED_GB: u64 = 7;

pub(crate) fn check_system() -> Result<()> {
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Ok(());
    }
    Err(Error::Environment(
        "compiling kernels needs Linux on x86-64; on Windows, use WSL2".into(),
    ))
}

/// A sentence for each thing that the set-up lacks.
pub(crate) fn missing(home: &Home, rust_source: Option<&Path>) -> Vec<String> {
    if let Err(error) = check_system() {
        return vec![error.to_string()];
    }
    let mut missing = Vec::new();
    let packaged = "install it with your system's package manager";
    let mut programs = vec![
        ("micromamba", "install it as mamba.readthedocs.io describes"),
        ("cargo", "install Rust with rustup"),
    ];
    programs.extend(["cc", "g++", "patch", "tar"].map(|program| (program, packaged)));
    programs.extend(
        Route::choose(rust_source)
            .programs()
            .iter()
            .map(|&program| (program, packaged)),
    );
    for (program, remedy) in programs {
        if process::find(program).is_none() {
            missing.push(format!("`{program}` is not on the PATH: {remedy}"));
        }
    }
    if let Some(file) = rust_source.filter(|file| !file.is_file()) {
        missing.push(format!(
            "{} is not a file: name an archive of Rust 1.63.0's sources",
            file.display()
        ));
    }
    if home.0.to_str().is_none_or(|path| path.contains([':', '='])) {
        missing.push(format!(
            "{} holds `:`, `=` or bytes that are not UTF-8: set WARPLAB_HOME to another folder",
            home.0.display()
        ));
    }
    // A set-up that resumes has already taken most of its room.
    let needed = if home.work().join("done/compiler").exists() {
        2
    } else {
        NEEDED_GB
    };
    if let Some(free) = free_gigabytes(&home.0).filter(|&free| free < needed) {
        missing.push(format!(
            "{} has {free} GB free, and building needs {needed}: make room, or set WARPLAB_HOME to another disk",
            home.0.display()
        ));
    }
    missing
}

fn free_gigabytes(folder: &Path) -> Option<u64> {
    let existing = folder.ancestors().find(|folder| folder.exists())?;
    let report = process::command("df")
        .args(["--output=avail", "-B1"])
        .arg(existing)
        .output()
        .ok()?;
    let bytes: u64 = String::from_utf8_lossy(&report.stdout)
        .lines()
        .nth(1)?
        .trim()
        .parse()
        .ok()?;
    Some(bytes / 1_000_000_000)
}
