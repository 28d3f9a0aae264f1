//! Has Cargo compile a kernel crate, with its output in the cache.

mod assemble;
mod build;
mod cargo;
mod countdown;
mod mend;
mod messages;
mod report;
mod slot;
mod supply;
mod tidy;
mod tools;

use crate::compiler::Compiler;
use crate::error::{At, Error, Result};
use crate::files::{self, Hash};
use crate::home::{self, Home};
use crate::manifest::Graph;
use build::Build;
use cargo::Cargo;
use slot::Slot;
use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::Duration;
use tools::Tools;

/// Raise this when compile/ makes other PTX from the same sources and the same toolchain.
pub(crate) const REVISION: &str = "7";

/// Bounds on the cache: each module's PTX, and kernel crates with what rustc keeps of them.
const MODULES_KEPT: usize = 1000;
const CRATES_KEPT: usize = 100;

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
    compile_with(Compiler::chosen()?, folder, options)
}

/// Like [`compile`], with this compiler in place of the [chosen](Compiler::chosen) one.
pub fn compile_with(
    compiler: Compiler,
    folder: impl AsRef<Path>,
    options: &CompileOptions,
) -> Result<Compiled> {
    let graph = Graph::read(&files::absolute(folder.as_ref())?)?;
    let root = files::absolute(Path::new("."))?;
    let job = Job {
        compiler,
        graph: &graph,
        root: &root,
        checked_in: false,
        from_scratch: false,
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
        // As in the PTX.
        let name = name.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        sources.push((name, files::read_text(file)?));
    }
    let ptx = output.modules.into_iter().map(|(_, ptx)| ptx).collect();
    Ok(Compiled {
        ptx,
        sources,
        warnings: output.warnings,
    })
}

pub(crate) struct Job<'a> {
    pub compiler: Compiler,
    pub graph: &'a Graph,
    /// The folder that the user's files are named from.
    pub root: &'a Path,
    /// Makes a module of each family, and names even the files outside `root` by relative paths.
    pub checked_in: bool,
    /// Uses nothing that was kept from compiling this crate before.
    pub from_scratch: bool,
    pub timeout: Option<Duration>,
}

pub(crate) struct Output {
    /// `(family, PTX)`.
    pub modules: Vec<(String, String)>,
    /// The files that were read, outside the toolchain and the registry.
    pub inputs: Vec<PathBuf>,
    /// `NAME VERSION` of each package that was compiled and is not in the graph.
    pub packages: BTreeSet<String>,
    pub warnings: String,
}

impl Job<'_> {
    pub fn run(&self) -> Result<Output> {
        let (tools, builds) = Tools::find(self.compiler)?;
        let slot = Slot::take(&builds)?;
        let scratch = self.scratch(&slot)?;
        let cargo = Cargo::prepare(self, &tools, &slot, &scratch)?;
        let cache = builds.join("modules");
        forget_oldest(&cache, MODULES_KEPT);

        let build = Build {
            job: self,
            tools: &tools,
            slot: &slot,
            cargo: &cargo,
            scratch: &scratch,
            cache: &cache,
        };
        let built = match build.run(self.from_scratch) {
            // A compiler that crashes may have tripped over what it kept from the last time.
            Err(Error::Compile(printed)) if messages::is_crash(&printed) => build.run(true),
            built => built,
        }?;
        let modules = tidy::modules(&mend::mend(&built.ptx));
        for (_, ptx) in &modules {
            assemble::check(ptx, &tools, &slot, &cache, self.checked_in)?;
        }
        let mut inputs = built.report.inputs(self.graph)?;
        inputs.retain(|file| !file.starts_with(slot.path("")) && !file.starts_with(tools.folder()));
        Ok(Output {
            modules,
            inputs,
            packages: built.report.packages(self.graph),
            warnings: messages::warnings(&(built.printed + &self.note_on_outdated_toolchain()?)),
        })
    }

    /// After an upgrade, rustc would take the place of rust-cuda without a word.
    fn note_on_outdated_toolchain(&self) -> Result<String> {
        let home = Home::find()?;
        if Compiler::named()?.is_some() || home.toolchain().is_dir() {
            return Ok(String::new());
        }
        Ok(home::other_versions(&home.0).map_or(String::new(), |note| {
            format!("\nwarning: rustc compiled these kernels: {note}\nhelp: run `warplab setup`")
        }))
    }

    /// This crate's own folder in the slot.
    fn scratch(&self, slot: &Slot) -> Result<PathBuf> {
        let key = Hash::default()
            .add_path(&self.graph.packages[0].folder)
            .add(self.file_names())
            .finish();
        let all = slot.path("kernels");
        forget_oldest(&all, CRATES_KEPT);
        let folder = all.join(key);
        files::create_dir(&folder)?;
        // A file that comes and goes marks the folder as used. Windows cannot open the folder itself.
        tempfile::NamedTempFile::new_in(&folder).at(&folder)?;
        Ok(folder)
    }

    /// The `FOLDER=NAME` lines by which rustc names the user's files. The last one that fits wins.
    fn file_names(&self) -> String {
        let depth = if self.checked_in { usize::MAX } else { 1 };
        let folders: Vec<&Path> = self.root.ancestors().take(depth).collect();
        let line = |folder: &&Path| {
            format!(
                "{}={}\n",
                folder.display(),
                files::relative(folder, self.root)
            )
        };
        folders.iter().rev().map(line).collect()
    }
}

/// Removes all but the newest entries of a folder. A failure costs only disk space.
fn forget_oldest(folder: &Path, kept: usize) {
    let mut entries = files::entries(folder).unwrap_or_default();
    entries.sort_by_cached_key(|entry| entry.metadata().and_then(|found| found.modified()).ok());
    for entry in entries.iter().rev().skip(kept) {
        _ = files::remove(entry);
    }
}
