//! Gathers what compiling needs into one folder, which names no path outside itself.

use super::stages::output;
use super::work::Work;
use crate::error::{At, Result};
use crate::files;
use crate::recipe::{GPU, HOST};
use std::fs;
use std::path::{Path, PathBuf};

fn ending_in(folder: &Path, end: &str) -> Result<Vec<PathBuf>> {
    Ok(files::entries(folder)?
        .into_iter()
        .filter(|file| files::name(file).ends_with(end))
        .collect())
}

/// The toolchain without the GPU's libraries: enough to compile those.
pub fn gather_compiler(work: &Work, to: &Path) -> Result<()> {
    files::remove(to)?;
    let (bin, lib) = (to.join("bin"), to.join("lib"));
    let backend = output(work, "backend", HOST);

    work.link(
        &["rust163/bin/cargo", "rust163/bin/rustc", "ptxas/bin/ptxas"].map(|file| work.path(file)),
        &bin,
    )?;
    work.copy(&[backend.join("driver"), backend.join("ptx-build")], &bin)?;
    for (old, new) in [("rustc", "host-rustc"), ("driver", "rustc")] {
        fs::rename(bin.join(old), bin.join(new)).at(&bin)?;
    }

    work.link(&ending_in(&work.path("rust163/lib"), ".so")?, &lib)?;
    work.link(
        &ending_in(&output(work, "rustc", HOST).join("deps"), ".so")?,
        &lib,
    )?;
    work.link(&[work.path("cuda/nvvm/lib64/libnvvm.so.4")], &lib)?;
    work.copy(&[backend.join("librustc_codegen_nvvm.so")], &lib)?;
    let host_lib = Path::new("lib/rustlib").join(HOST).join("lib");
    work.link(
        &ending_in(&work.path("rust163").join(&host_lib), ".rlib")?,
        &to.join(host_lib),
    )?;

    work.link(
        &[work.path("cuda/include/cuda.h")],
        &to.join("cuda/include"),
    )?;
    work.link(&[work.path("cuda/nvvm/libdevice")], &to.join("cuda/nvvm"))
}

/// Makes `toolchain` appear, whole.
pub fn install(work: &Work, toolchain: &Path) -> Result<()> {
    let to = work.path("toolchain");
    gather_compiler(work, &to)?;
    let sysroot = ending_in(&output(work, "sysroot", GPU).join("deps"), ".rlib")?;
    work.copy(&sysroot, &to.join("lib/rustlib").join(GPU).join("lib"))?;
    work.copy(
        &["patched/cuda_std", "vendor", "kernel/Cargo.lock"].map(|part| work.path(part)),
        &to,
    )?;
    fs::rename(&to, toolchain).at(toolchain)
}
