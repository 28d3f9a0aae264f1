//! Gives each of the user's packages a manifest in the cache, which points at the real sources.

use super::Job;
use super::slot::Slot;
use crate::error::{At, Result};
use crate::files::{self, Hash};
use crate::manifest::Package;
use crate::recipe;
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use toml::{Table, Value};

/// Folders of a slot.
pub const KERNEL_CRATES: &str = "kernels";
const DEPENDENCIES: &str = "dependencies";

/// Where rustc keeps its work, in a kernel crate's staged folder.
pub const INCREMENTAL: &str = ".incremental";

/// The staged folder of each path dependency, by its name.
type Places<'a> = HashMap<&'a str, PathBuf>;

/// The kernel crate, as Cargo 1.63 sees it.
pub struct Staged {
    pub folder: PathBuf,
    /// The crate's name, as in its output files.
    pub library: String,
}

pub fn stage(job: &Job, slot: &Slot) -> Result<Staged> {
    let (root, dependencies) = (&job.graph.packages[0], &job.graph.packages[1..]);
    let staged_folder = |parent: &str, package: &Package| {
        let key = Hash::default()
            .add_path(&package.folder)
            .add(naming_flags(package, job))
            .finish();
        slot.path(parent).join(key)
    };
    let places: Places = dependencies
        .iter()
        .map(|package| (&*package.name, staged_folder(DEPENDENCIES, package)))
        .collect();

    for package in dependencies {
        // Cargo trusts file times, which a restored file defeats. It does notice a new home page.
        let contents = sources_hash(package.library_file().parent().unwrap_or(&package.folder))?;
        let settings = toml::toml! { package = { homepage = contents } };
        write_package(
            package,
            &places[&*package.name],
            &places,
            settings,
            &naming_flags(package, job),
        )?;
    }

    let macros = slot.path(DEPENDENCIES).join(recipe::macros_hash());
    recipe::write_macros(&macros)?;
    let settings = root_settings(text(&slot.toolchain.join("cuda_std")), text(&macros));
    let folder = staged_folder(KERNEL_CRATES, root);
    // Type-checking unrolled kernels takes longer than all the rest, so the unchanged ones are skipped.
    let flags = format!(
        "{}-Cincremental={}\n",
        naming_flags(root, job),
        folder.join(INCREMENTAL).display()
    );
    write_package(root, &folder, &places, settings, &flags)?;
    // The cache forgets the crates that have gone unused for longest.
    File::open(&folder)
        .and_then(|folder| folder.set_modified(SystemTime::now()))
        .at(&folder)?;

    let library = root.manifest["lib"]
        .get("name")
        .and_then(Value::as_str)
        .unwrap_or(&root.name);
    Ok(Staged {
        folder,
        library: library.replace('-', "_"),
    })
}

fn write_package(
    package: &Package,
    folder: &Path,
    places: &Places,
    settings: Table,
    flags: &str,
) -> Result<()> {
    let mut manifest = package.manifest.clone();
    point_dependencies(&mut manifest, places);
    let source = text(&package.library_file());
    let only_the_library = toml::toml! {
        lib = { path = source }
        package = { autobins = false, autoexamples = false, autotests = false, autobenches = false }
    };
    merge(&mut manifest, only_the_library);
    merge(&mut manifest, settings);
    files::write(&folder.join("Cargo.toml"), manifest.to_string())?;
    // The toolchain's rustc reads this file.
    files::write(&folder.join(".warplab-flags"), flags)?;
    link_contents(&package.folder, folder)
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
fn point_dependencies(table: &mut Table, places: &Places) {
    for (key, value) in table.iter_mut() {
        match value {
            Value::Table(inner) => point_dependencies(inner, places),
            Value::String(name) if key == "path" && places.contains_key(name.as_str()) => {
                *name = text(&places[name.as_str()])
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
