//! Starts other programs, in an environment that an outer Cargo has not tainted.

use crate::error::{Error, Result};
use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Output};

/// A command without the variables by which Cargo, clippy or the user steer a Rust build.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    const STEERING: [&str; 7] = [
        "CARGO",
        "__CARGO",
        "RUSTC",
        "RUSTFLAGS",
        "CLIPPY",
        "CUDA_",
        "LLVM_",
    ];
    const OF_BUILD_SCRIPTS: [&str; 6] = [
        "OUT_DIR",
        "PROFILE",
        "TARGET",
        "HOST",
        "MAKEFLAGS",
        "LD_LIBRARY_PATH",
    ];
    const KEPT: [&str; 6] = [
        "CARGO_HOME",
        "CARGO_REGISTRIES_",
        "CARGO_REGISTRY_",
        "CARGO_HTTP_",
        "CARGO_NET_",
        "CARGO_BUILD_JOBS",
    ];
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
        if starts(&STEERING) && !starts(&KEPT) || OF_BUILD_SCRIPTS.contains(&&*text) {
            command.env_remove(name);
        }
    }
    command
}

/// Makes a command use the Rust in `toolchain`.
pub fn with_rust<'a>(command: &'a mut Command, toolchain: &Path) -> &'a mut Command {
    let mut path = toolchain.join("bin").into_os_string();
    path.push(":");
    path.push(env::var_os("PATH").unwrap_or("/usr/bin:/bin".into()));
    command
        .env("PATH", path)
        .env("LD_LIBRARY_PATH", toolchain.join("lib"))
        .env("RUSTC", toolchain.join("bin/rustc"))
        .env("RUSTC_BOOTSTRAP", "1")
}

/// Runs a command to its end, whatever its exit status.
pub fn output(command: &mut Command) -> Result<Output> {
    command
        .output()
        .map_err(|error| cannot_start(command, &error))
}

pub fn cannot_start(command: &Command, error: &std::io::Error) -> Error {
    Error::Environment(format!(
        "cannot start `{}`: {error}",
        command.get_program().display()
    ))
}
