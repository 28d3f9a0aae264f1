//! Compares the simulator with results recorded on a GPU.
//!
//! A [`Case`] is one launch. Its [`Probe`]s cut the [`Outcome`] into named results, and a
//! [`Recording`] keeps what the GPU gave for each.

mod case;
pub mod forms;
pub mod kernels;
mod launch;
mod operand_forms;
mod operands;
pub mod ours;
mod recording;
mod tolerance;
mod warp_forms;

pub use case::{Argument, Case, Outcome, Part, Probe};
pub use launch::options;
pub use recording::{Disagreement, Recording};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Where the recording is, in the repository.
pub const RECORDED: &str = "crates/agreement/recorded";

/// The name, less `.ptx`, and the text of each PTX file in a folder, in order.
fn ptx_files(folder: &std::path::Path) -> Result<Vec<(String, String)>> {
    let entries = folder.read_dir().map_err(|error| {
        format!(
            "{}: {error}: run this in the repository's root, or pass --repository",
            folder.display()
        )
    })?;
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".ptx") {
            files.push((name.to_owned(), std::fs::read_to_string(entry.path())?));
        }
    }
    files.sort();
    Ok(files)
}
