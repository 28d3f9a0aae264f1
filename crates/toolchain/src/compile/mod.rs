//! Compiles a kernel crate, in the cache: the user's folder is only read.

mod messages;
mod resolve;
mod slot;
mod stage;
mod tidy;

use crate::error::{At, Error, Result};
use crate::files;
use crate::home::Home;
use crate::manifest::Graph;
use crate::recipe::GPU;
use slot::Slot;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Raise this when compile/ makes other PTX from the same sources and the same toolchain.
pub(crate) const REVISION: &str = "1";

/// How to compile a kernel crate.
#[derive(Debug, Clone, Default)]
pub struct CompileOptions {
    /// Stops the compiler after this long. Waiting for another compilation does not count.
    pub timeout: Option<Duration>,
}

/// A kernel crate as one PTX module.
#[derive(Debug, Clone)]
pub struct Compiled {
    /// The module, for the highest architecture that one of its kernels asks for.
    pub ptx: String,
    /// The user's source files, as `(name in the PTX, text)`.
    pub sources: Vec<(String, String)>,
    /// The compiler's warnings, as it prints them.
    pub warnings: String,
}

/// Compiles the kernel crate in `folder`. Files below the current folder are named relative to it.
pub fn compile(folder: impl AsRef<Path>, options: &CompileOptions) -> Result<Compiled> {
    let graph = Graph::read(&files::absolute(folder.as_ref())?)?;
    let root = files::absolute(Path::new("."))?;
    let job = Job {
        graph: &graph,
        root: &root,
        checked_in: false,
        lock_file: None,
        timeout: options.timeout,
    };
    let output = job.run()?;
    if output.modules.is_empty() {
        let folder = folder.as_ref().display();
        return Err(Error::Input(format!(
            "the crate in {folder} has no `#[kernel]` function"
        )));
    }
    let mut sources = Vec::new();
    for file in output
        .inputs
        .iter()
        .filter(|file| graph.is_users_source(file))
    {
        let name = file.strip_prefix(&root).unwrap_or(file);
        sources.push((name.display().to_string(), files::read_text(file)?));
    }
    let ptx = output.modules.into_iter().map(|(_, ptx)| ptx).collect();
    Ok(Compiled {
        ptx,
        sources,
        warnings: output.warnings,
    })
}

pub(crate) struct Job<'a> {
    pub graph: &'a Graph,
    /// The folder that the user's files are named from.
    pub root: &'a Path,
    /// Makes a module of each family, and names even the files outside `root` by relative paths.
    pub checked_in: bool,
    /// The versions of registry crates to keep to.
    pub lock_file: Option<&'a str>,
    pub timeout: Option<Duration>,
}

pub(crate) struct Output {
    /// `(family, PTX)`.
    pub modules: Vec<(String, String)>,
    /// The files that were read, outside the toolchain and the registry.
    pub inputs: Vec<PathBuf>,
    /// The versions chosen, if the toolchain's own crates were not enough.
    pub lock_file: Option<String>,
    pub warnings: String,
}

impl Job<'_> {
    pub fn run(&self) -> Result<Output> {
        let home = Home::find()?;
        let slot = Slot::take(home.installed()?, &home.builds())?;
        let staged = stage::stage(self, &slot)?;
        let lock_file = resolve::resolve(&slot, &staged, self.lock_file)?;

        // Without its output Cargo compiles the crate again, whatever the times of its files.
        let release = slot.path("target").join(GPU).join("release");
        let library = &staged.library;
        files::remove(&release.join(format!("deps/{library}.ptx")))?;

        let (ptx, cache) = (slot.path("out.ptx"), home.builds().join("nvvm"));
        let mut command = slot.command("ptx-build", self.timeout)?;
        command
            .arg(&ptx)
            .args(["--quiet", "--offline", "--color=never", "--manifest-path"]);
        command
            .arg(staged.folder.join("Cargo.toml"))
            .env("WARPLAB_NVVM_CACHE", &cache);
        command.env("WARPLAB_SPLIT", if self.checked_in { "1" } else { "0" });
        let start = Instant::now();
        let built = crate::process::output(&mut command)?;
        let messages = String::from_utf8_lossy(&built.stderr);
        forget_oldest(&cache);
        if !built.status.success() {
            return Err(match self.timeout {
                Some(limit) if start.elapsed() >= limit => Error::Timeout(limit),
                _ => Error::Compile(messages::errors(&messages, self.graph)),
            });
        }
        Ok(Output {
            modules: tidy::modules(&files::read_text(&ptx)?),
            inputs: inputs(&release.join(format!("{library}.d")), &slot)?,
            lock_file,
            warnings: messages::warnings(&messages),
        })
    }
}

/// The user's files among those that Cargo lists in its Makefile rule.
fn inputs(rule: &Path, slot: &Slot) -> Result<Vec<PathBuf>> {
    let rule = files::read_text(rule)?.replace("\\ ", "\0");
    let mut inputs = Vec::new();
    let ours = slot.path("").canonicalize().at(&slot.path(""))?;
    for word in rule.split_whitespace().skip(1) {
        let mut file = files::normalize(Path::new(&word.replace('\0', " ")));
        if !file.is_file() || file.starts_with(&slot.toolchain) {
            continue;
        }
        if file.starts_with(slot.path("")) {
            // A staged package links to the user's folder.
            file = file.canonicalize().at(&file)?;
        }
        if !file.starts_with(&ours) {
            inputs.push(file);
        }
    }
    inputs.sort();
    inputs.dedup();
    Ok(inputs)
}

/// Keeps the cache of libnvvm's results from growing without end. A failure costs only disk space.
fn forget_oldest(cache: &Path) {
    const KEPT: usize = 1000;
    let mut results = files::entries(cache).unwrap_or_default();
    results.sort_by_cached_key(|file| file.metadata().and_then(|file| file.modified()).ok());
    for file in results.iter().rev().skip(KEPT) {
        _ = files::remove(file);
    }
}
