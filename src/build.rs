//! `warplab build`: any kernel crate as one PTX file.

use std::path::PathBuf;

use clap::Args;
use warplab_toolchain::CompileOptions;

use crate::failure::{Verdict, from_toolchain};
use crate::files;

#[derive(Args)]
pub struct Arguments {
    /// The folder that holds the kernel crate's Cargo.toml
    #[arg(value_name = "CRATE")]
    folder: PathBuf,
    /// Where to write the PTX
    #[arg(long, short, value_name = "FILE.ptx")]
    output: PathBuf,
}

pub fn execute(Arguments { folder, output }: &Arguments) -> Verdict {
    files::check_ending(output, &["ptx"])?;
    files::check_writable(output)?;
    let compiled =
        warplab_toolchain::compile(folder, &CompileOptions::default()).map_err(from_toolchain)?;
    eprint!("{}", compiled.warnings);
    files::write_whole(output, compiled.ptx.as_bytes())?;
    eprintln!("wrote {}", output.display());
    Ok(true)
}
