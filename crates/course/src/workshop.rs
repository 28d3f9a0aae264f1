//! Compiles answers, in the toolchain's cache. What has been compiled before is not compiled again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use warplab_runtime::{Error, Result};
use warplab_toolchain::{self as toolchain, CompileOptions};

use crate::answer::{HOST, KERNEL};
use crate::exercise::CHECK;
use crate::files::{self, Table, cannot};
use crate::signatures::{Signatures, words};
use crate::{Answer, Exercise, Program, Verdict};

const DEVICE: Table = include!(concat!(env!("OUT_DIR"), "/device.rs"));
const MARKED: Table = include!(concat!(env!("OUT_DIR"), "/marked.rs"));
const RELAY: Table = include!(concat!(env!("OUT_DIR"), "/relay.rs"));
const RELAY_LIBRARY: &str = "libwarplab_runtime.rlib";

/// Enough for the first compilation, which builds cuda_std too, on a slow machine.
const COMPILE_LIMIT: Duration = Duration::from_secs(300);
const KEPT_RESULTS: usize = 500;
const EDITION: &str = "2024";

const DEVICE_MANIFEST: &str = r#"
package = { name = "warplab-device", version = "0.1.0", edition = "2024" }
dependencies = { cuda_std = "0.2" }
[workspace]
"#;
const STAGE_MANIFEST: &str = r#"
package = { name = "answer", version = "0.1.0", edition = "EDITION" }
dependencies = { cuda_std = "0.2", warplab-device = { path = "../device" } }
[workspace]
"#;

/// A program, or the verdict on an answer that does not compile.
pub type Built = std::result::Result<Program, Box<Verdict>>;

/// What a compiler made, with its warnings; or its errors.
type Compiled<T> = std::result::Result<(T, String), String>;

/// The place where answers are compiled.
pub struct Workshop {
    kernels: PathBuf,
    hosts: PathBuf,
}

fn from_toolchain(error: toolchain::Error) -> Error {
    Error::Unavailable(error.to_string())
}

/// Compiles in today's edition, or else in the one before: an answer or a teacher's exercise names
/// none. The errors are today's.
fn in_any_edition<T>(compile: impl Fn(&str) -> Result<Compiled<T>>) -> Result<Compiled<T>> {
    match compile(EDITION)? {
        Err(errors) if errors != timed_out() => Ok(compile("2021")?.map_err(|_| errors)),
        compiled => Ok(compiled),
    }
}

fn timed_out() -> String {
    toolchain::Error::Timeout(COMPILE_LIMIT).to_string()
}

/// Our own files could not be written, which is no fault of the answer.
fn unavailable(error: Error) -> Error {
    Error::Unavailable(error.to_string())
}

impl Workshop {
    /// Fails if the toolchain is not installed.
    pub fn open() -> Result<Self> {
        let folder = |name: &str, tables: &[Table]| {
            let version = files::hash(tables.iter().copied().flatten().map(|(_, text)| *text));
            toolchain::cache_folder(&format!("course-{name}-{version}")).map_err(from_toolchain)
        };
        Ok(Self {
            kernels: folder("kernels", &[DEVICE, MARKED])?,
            hosts: folder("hosts", &[RELAY])?,
        })
    }

    /// Whether the next compilation is the slow first one.
    pub fn is_cold(&self) -> bool {
        !self.hosts.join(RELAY_LIBRARY).exists()
    }

    /// Compiles one answer.
    pub fn build(&self, exercise: &Exercise, answer: &Answer) -> Result<Built> {
        let file = (
            format!("{}/{KERNEL}", exercise.folder),
            answer.kernel().to_owned(),
        );
        self.finish(
            exercise,
            answer,
            self.compile_kernels(&[file]).map_err(unavailable)?,
        )
    }

    /// Compiles several answers as modules of one crate, which costs little more than one.
    ///
    /// Their kernels have the same names, so each gets a suffix, which its own PTX loses again.
    pub(crate) fn build_together(
        &self,
        exercise: &Exercise,
        answers: &[&Answer],
    ) -> Result<Vec<Built>> {
        let mut kernels: Vec<&str> = answers.iter().map(|answer| answer.kernel()).collect();
        kernels.sort_unstable();
        kernels.dedup();
        let tag = |index: usize| format!("_answer{index:03}");
        let module = |(index, kernel): (usize, &&str)| {
            let symbols = Signatures::read(kernel).symbols;
            let renamed =
                words(kernel).map(|word| match symbols.iter().any(|symbol| symbol == word) {
                    true => format!("{word}{}", tag(index)),
                    false => word.to_owned(),
                });
            (
                format!("{}{}/{KERNEL}", exercise.folder, tag(index)),
                renamed.collect(),
            )
        };
        let modules: Vec<(String, String)> = kernels.iter().enumerate().map(module).collect();
        let together = self.compile_kernels(&modules).map_err(unavailable)?;
        let build = |answer: &&Answer| match &together {
            Ok((ptx, _)) => {
                let index = kernels.partition_point(|&kernel| kernel < answer.kernel());
                self.finish(
                    exercise,
                    answer,
                    Ok((ptx.replace(&tag(index), ""), String::new())),
                )
            }
            Err(_) => self.build(exercise, answer),
        };
        answers.iter().map(build).collect()
    }

    fn finish(
        &self,
        exercise: &Exercise,
        answer: &Answer,
        kernels: Compiled<String>,
    ) -> Result<Built> {
        let refused = |errors| Ok(Err(Box::new(Verdict::failed(exercise, "compile", errors))));
        let (ptx, kernel_warnings) = match kernels {
            Ok(compiled) => compiled,
            Err(errors) => return refused(errors),
        };
        match self.compile_host(exercise, answer).map_err(unavailable)? {
            Ok((host, warnings)) => {
                let warnings = format!("{kernel_warnings}\n\n{warnings}").trim().to_owned();
                Ok(Ok(Program::new(exercise, answer, ptx, host, warnings)))
            }
            Err(errors) => refused(errors),
        }
    }

    /// `modules` are `(path, text)`, and the PTX and the messages call them by those paths.
    fn compile_kernels(&self, modules: &[(String, String)]) -> Result<Compiled<String>> {
        let key = files::hash(modules.iter().flat_map(|(path, text)| [&**path, &**text]));
        let kept = self.kernels.join("results").join(key);
        let recalled = fs::read(&kept)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok());
        if let Some(compiled) = recalled {
            return Ok(Ok(compiled));
        }

        // The crate has one place, so that the toolchain keeps one build of it.
        let _lock = lock(&self.kernels)?;
        let (device, stage) = (self.kernels.join("device"), self.kernels.join("stage"));
        if !device.join("Cargo.toml").exists() {
            write_device(&device.join("src"))?;
            files::write(&device.join("Cargo.toml"), DEVICE_MANIFEST)?;
        }
        let sources = stage.join("src");
        // Whatever cannot be removed is overwritten or unused.
        _ = fs::remove_dir_all(&sources);
        // cuda_std brings the panic handler, also to a file that imports nothing.
        let mut root = "extern crate cuda_std as _;\n".to_owned();
        for (index, (path, text)) in modules.iter().enumerate() {
            root += &format!("#[path = \"{path}\"]\npub mod kernel{index};\n");
            files::write(&sources.join(path), text)?;
        }
        files::write(&sources.join("lib.rs"), &root)?;

        let here = std::env::current_dir().unwrap_or_default();
        let names = [&*sources, sources.strip_prefix(&here).unwrap_or(&sources)];
        let shorten = |text: String| {
            names.iter().fold(text, |text, name| {
                text.replace(&format!("{}/", name.display()), "")
            })
        };
        let options = CompileOptions {
            timeout: Some(COMPILE_LIMIT),
        };
        let compiled = in_any_edition(|edition| {
            let manifest = STAGE_MANIFEST.replace("EDITION", edition);
            files::write(&stage.join("Cargo.toml"), &manifest)?;
            Ok(match toolchain::compile(&stage, &options) {
                Ok(compiled) => Ok((shorten(compiled.ptx), shorten(compiled.warnings))),
                Err(toolchain::Error::Compile(errors)) => Err(shorten(errors)),
                Err(toolchain::Error::Timeout(_)) => Err(timed_out()),
                // The manifests are ours, so this is all that can be wrong with the input.
                Err(toolchain::Error::Input(message)) if message.contains("#[kernel]") => Err(
                    format!("{KERNEL} has no kernel: put `#[kernel]` above the function"),
                ),
                Err(error) => return Err(from_toolchain(error)),
            })
        })?;
        if let Ok(compiled) = &compiled {
            files::write(&kept, &serde_json::json!(compiled).to_string())?;
            forget_oldest(&self.kernels.join("results"));
        }
        Ok(compiled)
    }

    fn compile_host(&self, exercise: &Exercise, answer: &Answer) -> Result<Compiled<PathBuf>> {
        let folder = &exercise.folder;
        let host = answer.0.get(HOST);
        let main = format!(
            "extern crate self as kernels;\n\
             #[allow(warnings)] mod signatures {{ use warplab_runtime::signature::*;\n{}}}\n\
             #[allow(unused_imports)] pub use signatures::*;\n\
             #[path = \"{folder}/{CHECK}\"] mod grading;\n\
             #[cfg({}())] #[path = \"{folder}/{HOST}\"] pub mod host;\n\
             fn main() {{ warplab_runtime::grading::run(grading::check) }}\n",
            Signatures::read(answer.kernel()).items,
            if host.is_some() { "all" } else { "any" }
        );
        let host = host.map_or("", String::as_str);
        let results = self.hosts.join("results");
        let program = results.join(files::hash([&*main, &exercise.check, host]));
        let warnings = program.with_extension("txt");
        if let Ok(warnings) = files::read(&warnings)
            && File::open(&program)
                .and_then(|file| file.set_modified(SystemTime::now()))
                .is_ok()
        {
            return Ok(Ok((program, warnings)));
        }

        let relay = self.relay()?;
        let work =
            tempfile::tempdir_in(&self.hosts).map_err(|e| cannot("write", &self.hosts, e))?;
        files::write(&work.path().join("main.rs"), &main)?;
        files::write(&work.path().join(folder).join(CHECK), &exercise.check)?;
        files::write(&work.path().join(folder).join(HOST), host)?;
        let library = format!("--extern=warplab_runtime={}", relay.display());
        let flags = ["main.rs", "-Cstrip=symbols", &library];
        Ok(
            match in_any_edition(|edition| rustc(work.path(), edition, &flags))? {
                Ok(((), messages)) => {
                    files::write(&warnings, &messages)?;
                    fs::rename(work.path().join("main"), &program)
                        .map_err(|e| cannot("write", &program, e))?;
                    forget_oldest(&results);
                    Ok((program, messages))
                }
                Err(errors) if errors.contains(&format!("--> {folder}/{HOST}")) => Err(errors),
                Err(errors) => Err(format!(
                    "{errors}\n\nhelp: {CHECK} is the grader's own file. It calls your code by the \
                 names and the parameter types that the lesson gives, so keep those"
                )),
            },
        )
    }

    fn relay(&self) -> Result<PathBuf> {
        let library = self.hosts.join(RELAY_LIBRARY);
        let _lock = lock(&self.hosts)?;
        if !library.exists() {
            let sources = self.hosts.join("warplab-runtime");
            write_table(&sources, RELAY)?;
            let name = format!("--remap-path-prefix={}=warplab-runtime", sources.display());
            let flags = [
                "lib.rs",
                "--crate-name=warplab_runtime",
                "--crate-type=rlib",
                &name,
            ];
            rustc(&sources, EDITION, &flags)?.map_err(Error::Unavailable)?;
            fs::rename(sources.join(RELAY_LIBRARY), &library)
                .map_err(|e| cannot("write", &library, e))?;
        }
        Ok(library)
    }
}

fn rustc(folder: &Path, edition: &str, arguments: &[&str]) -> Result<Compiled<()>> {
    let mut command = toolchain::host_rustc(COMPILE_LIMIT).map_err(from_toolchain)?;
    command.current_dir(folder).args(arguments);
    command.args([
        &format!("--edition={edition}"),
        "--color=never",
        "-Cpanic=abort",
        "-Ccodegen-units=1",
    ]);
    let start = Instant::now();
    let output = command
        .output()
        .map_err(|error| cannot("run rustc in", folder, error))?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let is_summary = |line: &str| {
        line.starts_with("error: aborting")
            || line.starts_with("For more info")
            || line.ends_with(" emitted")
    };
    let lines: Vec<&str> = printed.lines().filter(|line| !is_summary(line)).collect();
    // rustc spells out paths that the learner never wrote.
    let messages = lines.join("\n").replace("warplab_runtime::signature::", "");
    let messages = messages.trim().to_owned();
    Ok(if output.status.success() {
        Ok(((), messages))
    } else if start.elapsed() >= COMPILE_LIMIT {
        Err(timed_out())
    } else {
        Err(messages)
    })
}

fn write_table(folder: &Path, table: Table) -> Result {
    table
        .iter()
        .try_for_each(|(name, text)| files::write(&folder.join(name), &files::clean(text)))
}

/// warplab-device, with each file of `marked/` wrapped around its namesake.
fn write_device(folder: &Path) -> Result {
    for (name, text) in DEVICE {
        let mut path = folder.join(name);
        if MARKED.iter().any(|(marked, _)| marked == name) {
            path = path.with_extension("").join("unmarked.rs");
        }
        files::write(&path, &files::clean(text))?;
    }
    write_table(folder, MARKED)
}

/// Waits until this process alone works in `folder`.
fn lock(folder: &Path) -> Result<File> {
    let take = || {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join("lock"))?;
        file.lock().map(|()| file)
    };
    take().map_err(|error| cannot("lock", folder, error))
}

/// Keeps a cache from growing without end. A failure costs only disk space.
fn forget_oldest(results: &Path) {
    let mut results = files::entries(results).unwrap_or_default();
    results.sort_by_cached_key(|file| file.metadata().and_then(|file| file.modified()).ok());
    for file in results.iter().rev().skip(KEPT_RESULTS) {
        _ = fs::remove_file(file);
    }
}
