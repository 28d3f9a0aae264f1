//! Users' files: arrays and photos in, results out.

pub mod dtype;
mod inputs;
pub mod npy;
mod photo;

use std::fmt::Display;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

pub(crate) use dtype::with_dtype;
pub use inputs::Inputs;
use warplab_runtime::{Error, Result, free_host_bytes};

fn cannot(verb: &str, path: &Path, cause: impl Display) -> Error {
    Error::BadInput(format!("cannot {verb} {}: {cause}", path.display()))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(|error| cannot("read", path, error))?;
    if !metadata.is_file() {
        return Err(cannot("read", path, "it is not a file"));
    }
    // Its bytes, its elements, and their copy on the simulator.
    if metadata.len() > free_host_bytes() / 3 {
        return Err(cannot("read", path, "it does not fit in memory"));
    }
    fs::read(path).map_err(|error| cannot("read", path, error))
}

fn ending(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn folder(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| *parent != Path::new(""))
        .unwrap_or(Path::new("."))
}

/// Refuses a name that is likely a slip, before it overwrites a file of another kind.
pub fn check_ending(path: &Path, endings: &[&str]) -> Result {
    if endings.contains(&ending(path).as_str()) {
        return Ok(());
    }
    Err(cannot(
        "write",
        path,
        format!("its name must end in .{}", endings.join(" or .")),
    ))
}

/// Fails before the work is done where writing would fail after it.
pub fn check_writable(path: &Path) -> Result {
    if path.is_dir() || path.file_name().is_none() {
        return Err(cannot("write", path, "name a file, not a folder"));
    }
    if !folder(path).is_dir() {
        return Err(cannot("write", path, "its folder does not exist"));
    }
    tempfile::tempfile_in(folder(path))
        .map(drop)
        .map_err(|error| cannot("write", path, error))
}

/// Checks `run`'s `--output`.
pub fn check_result_path(output: &Path, inputs: &[PathBuf]) -> Result {
    check_ending(output, &["npy", "png", "jpg", "jpeg"])?;
    let same = |input: &PathBuf| {
        output.exists() && fs::canonicalize(input).ok() == fs::canonicalize(output).ok()
    };
    if inputs.iter().any(same) {
        return Err(cannot(
            "write",
            output,
            "it is the input, which would be lost: choose another name",
        ));
    }
    check_writable(output)
}

/// Writes a file whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result {
    let write = || {
        // `File::create` gives the usual permissions, where a temporary file's are private.
        let create = |name: &Path| fs::File::create_new(name);
        let mut file = tempfile::Builder::new().make_in(folder(path), create)?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| cannot("write", path, error))
}
