//! `warplab setup`: installs the kernel compiler, or moves it to another machine.

use std::path::PathBuf;

use clap::Args;
use warplab_toolchain::SetupOptions;

use crate::failure::{Verdict, from_toolchain};

#[derive(Args)]
#[group(multiple = false)]
pub struct Arguments {
    /// Rust 1.63.0's sources as a .tar.gz, .tar.xz or .deb, in place of a download
    #[arg(long, value_name = "FILE")]
    rust_source: Option<PathBuf>,
    /// Write the installed toolchain to one archive, for a class
    #[arg(long, value_name = "FILE.tar.gz")]
    pack: Option<PathBuf>,
    /// Install from such an archive, with no network
    #[arg(long, value_name = "FILE.tar.gz")]
    from: Option<PathBuf>,
}

pub fn execute(arguments: &Arguments) -> Verdict {
    if let Some(archive) = &arguments.pack {
        warplab_toolchain::pack(archive).map_err(from_toolchain)?;
        anstream::println!(
            "Wrote {}. Install it with `warplab setup --from FILE`.",
            archive.display()
        );
        return Ok(true);
    }
    let mut options = SetupOptions::default();
    options.rust_source.clone_from(&arguments.rust_source);
    let folder = match &arguments.from {
        Some(archive) => warplab_toolchain::unpack(archive),
        None => warplab_toolchain::setup(&options),
    };
    let folder = folder.map_err(from_toolchain)?;
    anstream::println!("The kernel toolchain is installed in {}", folder.display());
    Ok(true)
}
