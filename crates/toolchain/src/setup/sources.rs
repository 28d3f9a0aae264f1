//! Fetches the sources of Rust 1.63 and of rust-cuda, and applies the patches.

use super::work::Work;
use crate::error::{At, Error, Result};
use crate::{files, process, recipe};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::path::Path;

const DEBIAN_PACKAGE: &str = "rust-src=1.63.0+dfsg1-2";
const UPSTREAM_URL: &str = "https://static.rust-lang.org/dist/rustc-1.63.0-src.tar.gz";
const UPSTREAM_SHA256: &str = "1f9580295642ef5da7e475a8da2397d65153d3f2cb92849dbd08ed0effca99d0";

/// What the GPU's sysroot is compiled from, under library/.
const LIBRARY: [&str; 5] = [
    "core",
    "alloc",
    "stdarch",
    "portable-simd",
    "rustc-std-workspace-core",
];

/// Where Rust's sources come from.
pub enum Route<'a> {
    File(&'a Path),
    Debian,
    Upstream,
}

impl<'a> Route<'a> {
    pub fn choose(file: Option<&'a Path>) -> Self {
        let debian_12 = || {
            fs::read_to_string("/etc/debian_version")
                .is_ok_and(|version| version.starts_with("12."))
        };
        match file {
            Some(file) => Self::File(file),
            None if debian_12() => Self::Debian,
            None => Self::Upstream,
        }
    }

    pub fn programs(&self) -> &'static [&'static str] {
        match self {
            Self::File(file) if is_package(file) => &["dpkg-deb"],
            Self::File(_) => &[],
            Self::Debian => &["apt-get", "dpkg-deb"],
            Self::Upstream => &["curl"],
        }
    }
}

fn is_package(file: &Path) -> bool {
    file.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("deb"))
}

/// Leaves Rust's `compiler` and `library` folders in `rust`.
pub fn fetch_rust(work: &Work, route: &Route) -> Result<()> {
    let (download, rust) = (work.path("download"), work.path("rust"));
    for folder in [&download, &rust] {
        files::remove(folder)?;
        files::create_dir(folder)?;
    }
    let archive = match route {
        Route::File(file) => file.to_path_buf(),
        Route::Debian => download_from_debian(work, &download)?,
        Route::Upstream => {
            let archive = download.join("rust.tar.gz");
            work.run(
                process::command("curl")
                    .args(["-fsSL", "--retry", "3", UPSTREAM_URL, "-o"])
                    .arg(&archive),
            )?;
            check_download(&archive)?;
            archive
        }
    };
    let tree = if is_package(&archive) {
        work.run(
            process::command("dpkg-deb")
                .arg("-x")
                .arg(&archive)
                .arg(&download),
        )?;
        download.join("usr/src/rustc-1.63.0")
    } else {
        let mut tar = process::command("tar");
        tar.args([
            "--force-local",
            "--strip-components=1",
            "--no-same-owner",
            "--exclude=*/src/llvm-project",
            "-xf",
        ]);
        work.run(tar.arg(&archive).arg("-C").arg(&download))?;
        download.clone()
    };
    if !files::read_text(&tree.join("src/version")).is_ok_and(|version| version.trim() == "1.63.0")
    {
        return Err(Error::Input(format!(
            "{} does not hold the sources of Rust 1.63.0",
            archive.display()
        )));
    }
    for part in ["compiler", "library"] {
        fs::rename(tree.join(part), rust.join(part)).at(&tree.join(part))?;
    }
    files::remove(&download)
}

fn download_from_debian(work: &Work, folder: &Path) -> Result<std::path::PathBuf> {
    // Package lists of our own need no root, and are never out of date.
    let lists = folder.join("lists");
    files::create_dir(&lists.join("partial"))?;
    let apt = |args: &[&str]| {
        let mut apt = process::command("apt-get");
        apt.current_dir(folder)
            .arg(format!("-oDir::State::Lists={}", lists.display()));
        work.run(
            apt.arg(format!("-oDir::Cache={}", folder.display()))
                .args(args),
        )
    };
    apt(&["update"])?;
    apt(&["download", DEBIAN_PACKAGE])?;
    let package = files::entries(folder)?
        .into_iter()
        .find(|file| is_package(file));
    package.ok_or_else(|| Error::Environment(format!("apt-get did not download {DEBIAN_PACKAGE}")))
}

fn check_download(archive: &Path) -> Result<()> {
    let mut hash = Sha256::new();
    std::io::copy(&mut File::open(archive).at(archive)?, &mut hash).at(archive)?;
    if format!("{:x}", hash.finalize()) == UPSTREAM_SHA256 {
        return Ok(());
    }
    Err(Error::Environment(format!(
        "{UPSTREAM_URL} arrived with the wrong checksum\nhelp: run the set-up again"
    )))
}

/// Leaves in `pristine` everything that the patches apply to.
pub fn fetch_releases(work: &Work) -> Result<()> {
    let (pristine, cargo_home) = (work.path("pristine"), work.path("download"));
    files::remove(&pristine)?;
    for (name, version) in recipe::RELEASES {
        // `cargo info` is the one command that downloads a crate without its dependencies.
        let mut cargo = process::current_cargo();
        cargo.current_dir("/").env("CARGO_HOME", &cargo_home);
        work.run(cargo.args(["info", "--quiet", &format!("{name}@{version}")]))?;
        for registry in files::entries(&cargo_home.join("registry/src"))? {
            let release = registry.join(format!("{name}-{version}"));
            for file in files::walk(&release)? {
                // The releases were packed with Windows line endings.
                let bytes = files::read_text(&file)
                    .map(String::into_bytes)
                    .or_else(|_| files::read(&file))?;
                files::write(
                    &pristine.join(name).join(files::relative(&file, &release)),
                    bytes,
                )?;
            }
        }
    }
    work.copy(
        &LIBRARY.map(|name| work.path("rust/library").join(name)),
        &pristine.join("library"),
    )?;
    files::remove(&cargo_home)
}

/// Brings `patched` up to date. Files that stay the same keep their times, which spares Cargo work.
pub fn apply_patches(work: &Work) -> Result<()> {
    let (scratch, patched) = (work.path("patching"), work.path("patched"));
    files::remove(&scratch)?;
    work.copy(&files::entries(&work.path("pristine"))?, &scratch)?;
    for patch in files::entries(&work.path("patches"))? {
        let mut command = process::command("patch");
        work.run(
            command
                .args(["--batch", "--no-backup-if-mismatch", "-p1", "-d"])
                .arg(&scratch)
                .arg("-i")
                .arg(patch),
        )?;
    }
    let intrinsics = scratch.join("rustc_codegen_nvvm/libintrinsics.ll");
    work.run(process::command(work.path("llvm7/bin/llvm-as")).arg(intrinsics))?;

    for file in files::walk(&scratch)? {
        files::write(
            &patched.join(files::relative(&file, &scratch)),
            files::read(&file)?,
        )?;
    }
    for file in files::walk(&patched)? {
        if !scratch.join(files::relative(&file, &patched)).exists() {
            files::remove(&file)?;
        }
    }
    files::remove(&scratch)
}
