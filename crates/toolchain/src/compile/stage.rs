//! Gives each of the user's packages a manifest in the cache, which points at the real sources.

use super::Job;
use super::slot::Slot;
use crate::error::Result;
use crate::files::{self, Hash};
use crate::manifest::Package;
use crate::recipe;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// The kernel crate, as Cargo 1.63 sees it.
pub struct Staged {
    pub folder: PathBuf,
    /// The crate's name, as in its output files.
    pub library: String,
    /// Changes whenever the dependencies may have to be resolved again.
    pub manifests: String,
}

pub fn stage(job: &Job, slot: &Slot) -> Result<Staged> {
    let macros = slot.path(&format!("crates/cuda_std_macros-{}", recipe::macros_hash()));
    recipe::write_macros(&macros)?;

    let packages = &job.graph.packages;
    let staged_folder = |package: &Package| {
        let is_root = package.name == packages[0].name;
        let key = Hash::default()
            .add_path(&package.folder)
            .add(naming_flags(package, job))
            .add([is_root.into()])
            .finish();
        slot.path(&format!("crates/{key}"))
    };
    let locate = |name: &str| {
        packages
            .iter()
            .find(|package| package.name == name)
            .map(staged_folder)
    };

    let mut manifests = Hash::default();
    for (index, package) in packages.iter().enumerate() {
        manifests.add(package.manifest.to_string());
        let mut manifest = package.manifest.clone();
        point_dependencies(&mut manifest, &locate);
        let source = package
            .folder
            .join(manifest["lib"]["path"].as_str().unwrap_or_default());
        manifest["lib"]["path"] = text(&source).into();
        merge(
            &mut manifest,
            toml::toml! {
                package = { autobins = false, autoexamples = false, autotests = false, autobenches = false }
            },
        );
        if index == 0 {
            merge(
                &mut manifest,
                root_settings(text(&slot.toolchain.join("cuda_std")), text(&macros)),
            );
        } else {
            // Cargo trusts file times, which a restored file defeats. It does notice a new home page.
            let contents = sources_hash(source.parent().unwrap_or(&package.folder))?;
            merge(
                &mut manifest,
                toml::toml! { package = { homepage = contents } },
            );
        }
        let folder = staged_folder(package);
        files::write(&folder.join("Cargo.toml"), manifest.to_string())?;
        files::write(&folder.join(".warplab-flags"), naming_flags(package, job))?;
        link_contents(&package.folder, &folder)?;
    }

    let root = &packages[0];
    let library = root.manifest["lib"]
        .get("name")
        .and_then(Value::as_str)
        .unwrap_or(&root.name);
    Ok(Staged {
        folder: staged_folder(root),
        library: library.replace('-', "_"),
        manifests: manifests.finish(),
    })
}

fn root_settings(cuda_std: String, macros: String) -> Table {
    toml::toml! {
        [package]
        rust-version = "1.63"

        [lib]
        crate-type = ["cdylib"]

        [workspace]
        resolver = "2"

        [patch.crates-io]
        cuda_std = { path = cuda_std }
        cuda_std_macros = { path = macros }

        // A unit for each module: small ones merged by size would let one edit change other kernels.
        [profile.release]
        codegen-units = 4096
        lto = "off"
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn merge(table: &mut Table, additions: Table) {
    for (key, addition) in additions {
        match (table.get_mut(&key), addition) {
            (Some(Value::Table(inner)), Value::Table(addition)) => merge(inner, addition),
            (_, addition) => _ = table.insert(key, addition),
        }
    }
}

/// Replaces the package name in each dependency's `path` with that package's staged folder.
fn point_dependencies(table: &mut Table, locate: &dyn Fn(&str) -> Option<PathBuf>) {
    for (key, value) in table.iter_mut() {
        match value {
            Value::Table(inner)
                if key != "lib"
                    || inner
                        .get("path")
                        .and_then(Value::as_str)
                        .and_then(locate)
                        .is_some() =>
            {
                point_dependencies(inner, locate)
            }
            Value::String(name) if key == "path" => {
                *name = locate(name).map(|folder| text(&folder)).unwrap_or_default()
            }
            _ => {}
        }
    }
}

/// The flags, one a line, by which rustc names a package's files. The last one that fits wins.
fn naming_flags(package: &Package, job: &Job) -> String {
    let flag =
        |folder: &Path, name: &str| format!("--remap-path-prefix={}={name}\n", folder.display());
    if package.is_library() {
        return flag(&package.folder, &format!("library:{}", package.name));
    }
    let named_from: Vec<&Path> = job
        .root
        .ancestors()
        .take(if job.checked_in { usize::MAX } else { 1 })
        .collect();
    named_from
        .iter()
        .rev()
        .map(|folder| flag(folder, &files::relative(folder, job.root)))
        .collect()
}

fn sources_hash(folder: &Path) -> Result<String> {
    let mut hash = Hash::default();
    for file in files::walk(folder)?
        .iter()
        .filter(|file| file.extension().is_some_and(|end| end == "rs"))
    {
        hash.add(files::read(file)?);
    }
    Ok(hash.finish())
}

/// Lets build scripts and `env!("CARGO_MANIFEST_DIR")` find the package's files.
fn link_contents(package: &Path, staged: &Path) -> Result<()> {
    for link in files::entries(staged)?
        .iter()
        .filter(|link| link.is_symlink() && !link.exists())
    {
        files::remove(link)?;
    }
    for entry in files::entries(package)? {
        let name = files::name(&entry);
        if !name.starts_with('.')
            && !["Cargo.toml", "Cargo.lock", "target", "ptx"].contains(&name.as_str())
        {
            files::symlink(&entry, &staged.join(name))?;
        }
    }
    Ok(())
}
