//! Chooses versions of registry crates that Rust 1.63 can build, and makes them available offline.

use super::Job;
use super::messages::RUST_LIMIT;
use super::slot::Slot;
use super::stage::Staged;
use crate::error::{At, Error, Result};
use crate::files;
use crate::process;
use std::path::Path;

/// Writes the staged crate's lock file. Returns it, unless the toolchain's own crates are enough.
pub fn resolve(job: &Job, slot: &Slot, staged: &Staged) -> Result<Option<String>> {
    let (registry, pinned) = (slot.path("registry"), job.lock_file);
    let (lock, mark) = (
        staged.folder.join("Cargo.lock"),
        staged.folder.join(".warplab-resolved"),
    );
    let downloaded = staged.folder.join(".warplab-downloaded");
    // The slot's path is part of the key, as the links below break when the cache is moved.
    let key = job
        .graph
        .hash()
        .add(pinned.unwrap_or_default())
        .add_path(&registry)
        .finish();
    if !files::read_text(&mark).is_ok_and(|resolved| resolved == key) {
        files::remove(&mark)?;
        files::remove(&downloaded)?;
        files::create_dir(&registry)?;
        for package in files::entries(&slot.toolchain.join("vendor"))? {
            let link = registry.join(files::name(&package));
            if !link.exists() {
                files::remove(&link)?;
                files::symlink(&package, &link)?;
            }
        }
        let own_versions = files::read_text(&slot.toolchain.join("Cargo.lock"))?;
        files::write(&lock, &own_versions)?;
        if !toolchain_suffices(slot, staged)? {
            // A lock file that a merge has mangled is chosen anew.
            files::write(
                &lock,
                pinned
                    .filter(|text| text.parse::<toml::Table>().is_ok())
                    .unwrap_or(&own_versions),
            )?;
            download(slot, staged, &registry)?;
            files::write(&downloaded, files::read(&lock)?)?;
        }
        files::write(&mark, key)?;
    }
    use_source(slot, &registry)?;
    Ok(files::read_text(&downloaded).ok())
}

/// Makes Cargo 1.63 take the registry's crates from a folder.
fn use_source(slot: &Slot, folder: &Path) -> Result<()> {
    let folder = folder.to_string_lossy().into_owned();
    let config = toml::toml! { source = { crates-io = { replace-with = "local" }, local = { directory = folder } } };
    files::write(&slot.path("cargo/config.toml"), config.to_string()).map(drop)
}

fn toolchain_suffices(slot: &Slot, staged: &Staged) -> Result<bool> {
    use_source(slot, &slot.toolchain.join("vendor"))?;
    let mut cargo = slot.command("cargo", None)?;
    cargo
        .args(["fetch", "--offline", "--manifest-path"])
        .arg(staged.folder.join("Cargo.toml"));
    Ok(process::output(&mut cargo)?.status.success())
}

/// Asks the user's own Cargo, which can choose versions by the Rust that they need.
fn download(slot: &Slot, staged: &Staged, registry: &Path) -> Result<()> {
    let scratch = slot.path("download");
    files::remove(&scratch)?;
    let mut cargo = process::current_cargo();
    cargo.env("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback");
    cargo.args([
        "vendor",
        "--quiet",
        "--versioned-dirs",
        "--respect-source-config",
        "--manifest-path",
    ]);
    let vendored = process::output(cargo.arg(staged.folder.join("Cargo.toml")).arg(&scratch))?;
    if !vendored.status.success() {
        let reason = String::from_utf8_lossy(&vendored.stderr);
        let reason = reason.replace(&format!(" ({})", staged.folder.display()), "");
        return Err(Error::Compile(format!(
            "cannot fetch the kernels' dependencies:\n{}",
            reason.trim_end()
        )));
    }
    for package in files::entries(&scratch)? {
        // Cargo 1.63 reads every manifest in the folder, so one that is too new would stop every build.
        let manifest = files::read_text(&package.join("Cargo.toml"))?
            .parse::<toml::Table>()
            .unwrap_or_default();
        let setting = |key| {
            manifest
                .get("package")
                .and_then(|package| package.get(key)?.as_str())
        };
        if setting("edition") > Some("2021") || setting("resolver") > Some("2") {
            let name = files::name(&package);
            return Err(Error::Compile(format!(
                "error: the dependency {name} needs a newer Rust\n{RUST_LIMIT}"
            )));
        }
        let known = registry.join(files::name(&package));
        if !known.exists() {
            std::fs::rename(&package, &known).at(&known)?;
        }
    }
    files::remove(&scratch)
}
