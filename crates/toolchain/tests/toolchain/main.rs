//! Tests that compile need the installed toolchain: run them with `-- --ignored`.

extern crate alloc;

mod backend;
mod checked_in;
mod command;
mod crates;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const MANIFEST: &str = "[package]\nname = \"k\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[dependencies]\ncuda_std = \"0.2\"\n";

/// A kernel called `name` that stores `value`.
fn kernel(name: &str, value: &str) -> String {
    format!(
        "#[cuda_std::kernel]\npub unsafe fn {name}(out: *mut u32) {{\n    *out = {value};\n}}\n"
    )
}

/// A user's folder, with a space in its path.
struct Project(tempfile::TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(
            tempfile::Builder::new()
                .prefix("a project")
                .tempdir()
                .unwrap(),
        );
        files
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        project
    }

    /// One kernel crate, in `k`.
    fn of(source: &str) -> Self {
        Self::new(&[("k/Cargo.toml", MANIFEST), ("k/src/lib.rs", source)])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// The toolchain's binary, started in this folder.
    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_warplab-toolchain"));
        command.current_dir(self.0.path()).args(args);
        command
    }

    /// The PTX of the crate in `k`, which ptxas must accept.
    fn build(&self) -> String {
        let built = self.command(&["build", "k"]).output().unwrap();
        assert!(built.status.success(), "{}", stderr(&built));
        let ptx = String::from_utf8(built.stdout).unwrap();
        assemble(&ptx);
        ptx
    }

    /// Why the crate in `k` does not build.
    fn error(&self) -> String {
        let built = self.command(&["build", "k"]).output().unwrap();
        assert_eq!(built.status.code(), Some(2), "{}", stderr(&built));
        stderr(&built)
    }
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn assemble(ptx: &str) {
    let folder = Project::new(&[("k.ptx", ptx)]);
    let target = ptx
        .lines()
        .find_map(|line| line.strip_prefix(".target "))
        .unwrap();
    let mut ptxas = Command::new(
        warplab_toolchain::status()
            .unwrap()
            .folder
            .join("bin/ptxas"),
    );
    let assembled = ptxas
        .current_dir(folder.path(""))
        .args(["-O0", "-arch", target, "k.ptx"])
        .output()
        .unwrap();
    assert!(assembled.status.success(), "{}", stderr(&assembled));
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| {
            if path.is_dir() {
                files_below(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text:.6000}");
}
