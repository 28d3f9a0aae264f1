//! The toolchain's plain Rust, for small host programs that need nothing but `std`.

use crate::compile::REVISION;
use crate::error::Result;
use crate::home::Home;
use crate::{libraries, process};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// A `rustc` for this machine that is stopped after `timeout`. Add its folder and its arguments.
pub fn host_rustc(timeout: Duration) -> Result<Command> {
    let toolchain = Home::find()?.installed()?;
    let mut command = process::command("timeout");
    command
        .args(["--signal=KILL", &timeout.as_secs().max(1).to_string()])
        .arg(toolchain.join("bin/host-rustc"))
        .env("LD_LIBRARY_PATH", toolchain.join("lib"));
    Ok(command)
}

/// Where a caller may keep what it has compiled. Another version of the compiler gets another folder.
pub fn cache_folder(name: &str) -> Result<PathBuf> {
    let home = Home::find()?;
    home.installed()?;
    let version = format!("{REVISION}-{}", libraries::hash());
    Ok(home.builds().join(format!("{name}-{version}")))
}
