//! Builds and installs the toolchain, in stages that survive a kill.

/// An `eprintln!` that cannot panic: a closed pipe must not end half an hour's work.
macro_rules! progress {
    ($($text:tt)*) => {
        _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($text)*)))
    };
}

mod archive;
mod compiler;
mod components;
mod conda;
mod download;
mod install;
mod prerequisites;
mod sources;
mod stages;
mod work;

pub use archive::{pack, pack_into, unpack};

use crate::compiler::Compiler;
use crate::error::{At, Error, Result};
use crate::home::{self, Home, check_system};
use crate::rustc::{self, Rust};
use crate::{compile, files, recipe};
use prerequisites::missing;
use std::fs::File;
use std::path::PathBuf;
use work::Work;

/// How to install the toolchain.
#[derive(Debug, Clone, Default)]
pub struct SetupOptions {
    /// Builds the compiler's own crates from source, even if rustup could supply them.
    pub from_source: bool,
    /// Builds them from this archive of Rust 1.96.0's sources: a `.tar.gz`, a `.tar.xz` or Debian's
    /// `rust-web-src` package.
    pub rust_source: Option<PathBuf>,
    /// Keeps the stages, now and in later runs, so that a change to the backend rebuilds only the
    /// backend and the sysroot.
    pub keep_build: bool,
}

impl SetupOptions {
    fn may_use_rustup(&self) -> bool {
        !self.from_source && self.rust_source.is_none()
    }
}

impl Home {
    /// The stages of the set-up.
    fn work(&self) -> PathBuf {
        self.0.join("work")
    }

    fn log(&self) -> PathBuf {
        self.0.join("setup.log")
    }
}

impl Error {
    /// The first line, for a failure that the set-up has a way round.
    fn headline(&self) -> String {
        let text = self.to_string();
        let line = text.lines().next().unwrap_or_default();
        line.trim_end_matches(':').to_owned()
    }
}

/// Whether kernels can be compiled here.
#[derive(Debug, Clone)]
pub struct Status {
    /// Whether rust-cuda's toolchain is installed.
    pub installed: bool,
    /// Where it is, or would be. Its `bin/` also holds `ptxas`.
    pub folder: PathBuf,
    /// What [`setup`] would lack, a sentence each. Empty once it is installed.
    pub missing: Vec<String>,
    /// If it is not installed, a line about the versions that are.
    pub other_versions: Option<String>,
    /// The release of Rust that serves as the compiler rustc, or else what that compiler lacks.
    pub rustc: std::result::Result<String, String>,
    /// The compiler that would compile the next edit.
    pub chosen: Compiler,
}

/// Looks for the toolchain, and changes nothing.
pub fn status() -> Result<Status> {
    let home = Home::find()?;
    let folder = home.toolchain();
    let installed = folder.is_dir();
    let (missing, other_versions) = match installed {
        true => (Vec::new(), None),
        false => (missing(&home, None), home::other_versions(&home.0)),
    };
    let rustc = Rust::find(&home).and_then(|rust| match rust.missing().is_empty() {
        true => Ok(rust.release().to_owned()),
        false => Err(rust.lacks()),
    });
    Ok(Status {
        rustc: rustc.map_err(|error| error.to_string()),
        chosen: Compiler::chosen()?,
        installed,
        folder,
        missing,
        other_versions,
    })
}

/// Installs a compiler unless it is there, and returns its folder. Progress goes to standard error.
///
/// That is the [named](Compiler::named) one, or else rust-cuda on the system that it runs on, or else rustc.
pub fn setup(options: &SetupOptions) -> Result<PathBuf> {
    let home = Home::find()?;
    match Compiler::named()? {
        Some(Compiler::Rustc) => setup_rustc(&home),
        None if check_system().is_err() => setup_rustc(&home),
        _ => setup_rust_cuda(home, options),
    }
}

fn setup_rustc(home: &Home) -> Result<PathBuf> {
    let folder = home.0.join("work-rustc");
    let work = Work::new(folder.clone(), home.log(), lock(home)?)?;
    components::install(home, &work)?;
    files::remove(&folder)?;
    compile_first_kernel(home, Compiler::Rustc)?;
    Ok(rustc::Tools::prepare(home)?.folder)
}

fn setup_rust_cuda(home: Home, options: &SetupOptions) -> Result<PathBuf> {
    check_system()?;
    let lock = lock(&home)?;
    let keep = home.work().join("keep");
    if !home.toolchain().is_dir() || options.keep_build {
        let missing = missing(&home, options.rust_source.as_deref());
        if !missing.is_empty() {
            return Err(Error::Environment(format!(
                "cannot set up the toolchain:\n- {}",
                missing.join("\n- ")
            )));
        }
        if let Some(note) = home::other_versions(&home.0).filter(|_| !home.toolchain().is_dir()) {
            progress!("note: {note}. Older ones stay, for the projects that use them");
        }
        // The stages of the toolchain for Rust 1.63 have the same names, and other contents.
        if home.work().join("patches").is_dir() {
            files::remove(&home.work())?;
        }
        if options.keep_build {
            files::write(&keep, "")?;
        }
        progress!(
            "Building the kernel toolchain; the log is {}",
            home.log().display()
        );
        let work = Work::new(home.work(), home.log(), lock.try_clone().at(&home.0)?)?;
        stages::run(&work, options)?;
        if !home.toolchain().is_dir() {
            install::install(&work, &home.toolchain())?;
        }
    }
    compile_first_kernel(&home, Compiler::RustCuda)?;
    if !keep.exists() {
        // A kill half-way must not leave the mark of a stage whose files are gone.
        files::remove(&home.work().join("done"))?;
        files::remove(&home.work())?;
    }
    Ok(home.toolchain())
}

/// Waits until nothing else installs into `home`.
fn lock(home: &Home) -> Result<File> {
    let path = home.0.join("setup.lock");
    let lock = files::lock_file(&path)?;
    if lock.try_lock().is_err() {
        progress!("Waiting for another set-up in {}", home.0.display());
        lock.lock().at(&path)?;
    }
    Ok(lock)
}

/// Shows that the toolchain works, and builds cuda_std ahead of the user's first edit.
fn compile_first_kernel(home: &Home, compiler: Compiler) -> Result<()> {
    progress!("Compiling a first kernel");
    let folder = home.0.join("first-kernel");
    for (name, text) in recipe::FILES {
        if let Some(name) = name.strip_prefix("kernel/") {
            files::write(&folder.join(name), text)?;
        }
    }
    match compile::compile_with(compiler, &folder, &Default::default()) {
        Err(Error::Compile(messages)) => Err(Error::Environment(format!(
            "the compiler {compiler} does not work here:\n{messages}"
        ))),
        compiled => compiled.map(drop),
    }
}
