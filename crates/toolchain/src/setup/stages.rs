//! The stages of the build, in order. Each one's key covers all that it is built from.

use super::install;
use super::sources::{self, Route};
use super::work::Work;
use crate::error::Result;
use crate::files::{self, Hash};
use crate::process;
use crate::recipe::{self, GPU, HOST};
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn run(work: &Work, rust_source: Option<&Path>) -> Result<()> {
    let packages_key = format!("{:?}", recipe::PACKAGES);
    work.stage(
        "packages",
        "Downloading Rust 1.63, LLVM 7 and libnvvm",
        &packages_key,
        || packages(work),
    )?;

    work.stage(
        "sources",
        "Fetching the sources of Rust and rust-cuda",
        &format!("{:?}", recipe::RELEASES),
        || {
            sources::fetch_rust(work, &Route::choose(rust_source))?;
            sources::fetch_releases(work)
        },
    )?;
    work.stage("patches", "Applying the patches", &recipe::hash(), || {
        sources::apply_patches(work)
    })?;

    let (_, stock_compiler) = recipe::PACKAGES[0];
    let key = recipe::hash_of("rustc").add(stock_compiler).finish();
    if work.finished_with("compiler").is_some_and(|old| old != key) {
        // The backend finds these crates by name, and so cannot choose between two builds.
        files::remove(&work.path("rustc/target"))?;
    }
    work.stage(
        "compiler",
        "Building the compiler's own crates (the longest step)",
        &key,
        || compiler(work),
    )?;

    let key = with_patched(
        work,
        recipe::hash_of("backend").add(key).add(packages_key),
        &["rustc_codegen_nvvm", "cuda_builder"],
    )?;
    work.stage(
        "backend",
        "Building rustc_codegen_nvvm and cuda_builder",
        &key,
        || backend(work),
    )?;

    let key = with_patched(work, recipe::hash_of("sysroot").add(key), &["library"])?;
    work.stage(
        "sysroot",
        "Building core and alloc for the GPU",
        &key,
        || sysroot(work),
    )?;

    work.stage(
        "vendor",
        "Downloading cuda_std's dependencies",
        &recipe::hash_of("kernel").finish(),
        || {
            let mut vendor = cargo(work, &work.path("rust163"), "vendor", "kernel");
            work.run(vendor.arg("--versioned-dirs").arg(work.path("vendor")))
        },
    )
}

/// Adds patched folders to a key.
fn with_patched(work: &Work, key: &mut Hash, folders: &[&str]) -> Result<String> {
    for folder in folders {
        for file in files::walk(&work.path("patched").join(folder))? {
            key.add(files::read(&file)?);
        }
    }
    Ok(key.finish())
}

fn packages(work: &Work) -> Result<()> {
    for (folder, packages) in recipe::PACKAGES {
        files::remove(&work.path(folder))?;
        let mut mamba = process::command("micromamba");
        mamba.args([
            "create",
            "--yes",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        mamba
            .arg("--root-prefix")
            .arg(work.path("mamba"))
            .arg("--prefix")
            .arg(work.path(folder));
        work.run(mamba.args(packages.split(' ')))?;
    }
    // rust-cuda knows a CUDA toolkit by this header.
    work.link(
        &[work.path("cuda/targets/x86_64-linux/include/cuda.h")],
        &work.path("cuda/include"),
    )?;
    files::remove(&work.path("mamba"))
}

/// Cargo 1.63, on one of the recipe's packages.
fn cargo(work: &Work, toolchain: &Path, verb: &str, package: &str) -> Command {
    let mut cargo = process::command(toolchain.join("bin/cargo"));
    process::with_rust(&mut cargo, toolchain, &work.path("cargo"))
        .env("CARGO_UNSTABLE_SPARSE_REGISTRY", "true")
        .env("CUDA_PATH", work.path("cuda"))
        .args([verb, "--locked", "--manifest-path"])
        .arg(work.path(package).join("Cargo.toml"));
    cargo
}

fn build(work: &Work, toolchain: &Path, package: &str, target: &str, flags: &[&str]) -> Command {
    let mut cargo = cargo(work, toolchain, "build", package);
    cargo
        .args(["--release", "--target", target])
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    cargo
}

/// Where Cargo leaves what it built of a package.
pub fn output(work: &Work, package: &str, target: &str) -> PathBuf {
    work.path(package)
        .join("target")
        .join(target)
        .join("release")
}

/// What rustup calls `rustc-dev`.
fn compiler(work: &Work) -> Result<()> {
    let flags = [
        "-Zforce-unstable-if-unmarked",
        "-Cprefer-dynamic",
        "-Zunstable-options",
        "--cap-lints=allow",
    ];
    let mut cargo = build(work, &work.path("rust163"), "rustc", HOST, &flags);
    // The version text must equal the stock compiler's, or proc macros will not load.
    cargo
        .env("CFG_VERSION", "1.63.0 (4b91a6ea7 2022-08-08)")
        .env("CFG_RELEASE", "1.63.0");
    cargo
        .env("CFG_RELEASE_CHANNEL", "stable")
        .env("CFG_COMPILER_HOST_TRIPLE", HOST);
    work.run(cargo.env("RUSTC_INSTALL_BINDIR", "bin"))
}

fn backend(work: &Work) -> Result<()> {
    let search = |target| format!("-L{}", output(work, "rustc", target).join("deps").display());
    let flags = [&search(HOST), &search(""), "-Cprefer-dynamic"];
    let mut cargo = build(work, &work.path("rust163"), "backend", HOST, &flags);
    work.run(
        cargo
            .env("LLVM_CONFIG", work.path("llvm7/bin/llvm-config"))
            .env("CXXFLAGS", "-w"),
    )
}

fn sysroot(work: &Work) -> Result<()> {
    let compiler = work.path("compiler");
    install::gather_compiler(work, &compiler)?;
    // Cargo does not notice a new backend.
    files::remove(&work.path("sysroot/target").join(GPU))?;
    let backend = format!(
        "-Zcodegen-backend={}",
        compiler.join("lib/librustc_codegen_nvvm.so").display()
    );
    // core includes files from the folders beside its own.
    let names = format!(
        "--remap-path-prefix={}=library:rust",
        work.path("patched/library").display()
    );
    work.run(&mut build(
        work,
        &compiler,
        "sysroot",
        GPU,
        &[&backend, &names, "-Zforce-unstable-if-unmarked"],
    ))
}
