//! `warplab new`, as far as it can be tried without building a project. .ci/new-project builds one.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use warplab_toolchain::KernelCrate;

/// Runs `warplab new`, expects this exit status, and gives all that it printed.
#[track_caller]
fn new(folder: &Path, arguments: &[&str], status: i32) -> String {
    let mut command = cargo_bin_cmd!("warplab");
    // With no Cargo to be found, it leaves the lock file as it is, and so needs no registry.
    command.current_dir(folder).env("PATH", "");
    let ran = command.arg("new").args(arguments).assert().code(status);
    let output = ran.get_output();
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn project() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    new(folder.path(), &["my kernels"], 0);
    let project = folder.path().join("my kernels");
    (folder, project)
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// Makes it look as if an older warplab had written this file.
fn written_earlier(vendor: &Path, name: &str, text: &str) {
    fs::write(vendor.join(name), text).unwrap();
    let hash = hex::encode(&Sha256::digest(text)[..8]);
    let record = vendor.join("written.txt");
    fs::write(&record, format!("{}{hash} {name}\n", read(&record))).unwrap();
}

#[test]
fn a_new_project_has_fresh_ptx_and_needs_nothing_outside() {
    let (folder, project) = project();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    let kernels = KernelCrate::new(&project, "kernels").unwrap();
    assert!(kernels.fresh().unwrap().is_some());
    assert!(read(project.join("Cargo.toml")).contains("name = \"my-kernels\""));

    let folders = fs::read_dir(project.join("vendor/warplab")).unwrap();
    for library in folders.map(|f| f.unwrap().path()).filter(|f| f.is_dir()) {
        let manifest = read(library.join("Cargo.toml"));
        assert!(!manifest.contains("workspace"), "{manifest}");
        for path in manifest.lines().filter_map(|l| l.strip_prefix("path = ")) {
            assert!(library.join(path.trim_matches('"')).exists(), "{path}");
        }
    }
}

#[test]
fn nothing_is_overwritten_and_bad_names_leave_nothing() {
    let folder = TempDir::new().unwrap();
    let here = folder.path();
    for name in ["3d", "größe", "a\"b", "build", "warplab-sim"] {
        assert!(new(here, &[name], 2).contains("cannot name a package"));
    }
    assert!(new(here, &["--update"], 2).contains("no Cargo.toml"));
    assert_eq!(fs::read_dir(here).unwrap().count(), 0);

    fs::create_dir_all(here.join("repository/.git")).unwrap();
    new(&here.join("repository"), &["."], 0);
    fs::write(here.join("repository/README.md"), "mine").unwrap();
    for taken in ["repository", "repository/README.md"] {
        assert!(new(here, &[taken], 2).contains("not an empty folder"));
    }
    assert_eq!(read(here.join("repository/README.md")), "mine");
}

#[test]
fn an_update_replaces_older_files_and_keeps_added_ones() {
    let (_folder, project) = project();
    let vendor = project.join("vendor/warplab");
    let current = read(vendor.join("sim/src/lib.rs"));
    let with_crlf = read(vendor.join("device/src/lib.rs")).replace('\n', "\r\n");
    fs::write(vendor.join("device/src/lib.rs"), with_crlf).unwrap();
    assert!(new(&project, &["--update"], 0).contains("up to date"));

    written_earlier(&vendor, "sim/src/lib.rs", "older");
    written_earlier(&vendor, "sim/src/gone.rs", "older");
    written_earlier(&vendor, "../../notes.txt", "mine");
    fs::write(vendor.join("sim/notes.txt"), "mine").unwrap();
    fs::remove_file(vendor.join("runtime/Cargo.toml")).unwrap();
    assert!(new(&project.join("kernels"), &["--update"], 0).contains("Changed 3 file"));
    assert_eq!(read(vendor.join("sim/src/lib.rs")), current);
    assert!(!vendor.join("sim/src/gone.rs").exists());
    for kept in ["sim/notes.txt", "../../notes.txt", "runtime/Cargo.toml"] {
        assert!(vendor.join(kept).exists(), "{kept}");
    }
}

#[test]
fn an_update_loses_no_edit_unless_it_is_forced() {
    let (_folder, project) = project();
    let vendor = project.join("vendor/warplab");
    let (edited, older) = (vendor.join("sim/src/lib.rs"), "device/src/lib.rs");
    let original = read(&edited);
    fs::write(&edited, "mine").unwrap();
    written_earlier(&vendor, older, "older");

    let refusal = new(&project, &["--update"], 2);
    assert!(refusal.contains("sim/src/lib.rs") && !refusal.contains(older));
    assert_eq!([read(&edited), read(vendor.join(older))], ["mine", "older"]);
    fs::remove_file(vendor.join("written.txt")).unwrap();
    new(&project, &["--update"], 2);

    new(&project, &["--update", "--force"], 0);
    assert_eq!(read(&edited), original);
}

#[test]
fn an_existing_crate_is_told_what_the_docs_say() {
    let folder = TempDir::new().unwrap();
    let manifest = folder.path().join("Cargo.toml");
    fs::write(&manifest, "[package]\n").unwrap();
    let printed = new(folder.path(), &["--update"], 0);
    let (_, lines) = printed.split_once("\n\n").unwrap();
    assert!(lines.contains("[patch.crates-io]"));
    let page = include_str!("../docs/existing-crate.md").replace('\r', "");
    assert!(page.contains(lines.replace('\r', "").trim()));
    assert_eq!(read(manifest), "[package]\n");
}
