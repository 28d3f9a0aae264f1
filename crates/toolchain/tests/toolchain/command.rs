//! The toolchain's own command, in a cache folder where nothing is installed.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use crate::{Project, assert_contains, kernel, stderr};
use std::process::Output;

fn run(project: &Project, args: &[&str]) -> Output {
    project
        .command(args)
        .env("WARPLAB_HOME", project.path("new home"))
        .env("WARPLAB_COMPILER", "rust-cuda")
        .output()
        .unwrap()
}

/// Runs a command with a Rust of this release, which has no component but itself.
fn with_bare_rust(release: &str, args: &[&str]) -> String {
    let project = Project::of(&kernel("k", "1"));
    let (sysroot, rustc) = (project.path("rust"), project.path("rust/bin/rustc"));
    let answers = format!(
        "[ $1 = -vV ] && echo 'release: {release}' || echo '{}'",
        sysroot.display()
    );
    project.write("script", &format!("#!/bin/sh\n{answers}\n"));
    // A file that this process has open for writing could not be started.
    let mut install = std::process::Command::new("install");
    assert!(
        install
            .arg("-D")
            .args([&project.path("script"), &rustc])
            .status()
            .unwrap()
            .success()
    );
    let mut command = project.command(args);
    command
        .env("WARPLAB_HOME", project.path("new home"))
        .env_remove("WARPLAB_COMPILER");
    let refused = command.env("RUSTC", rustc).output().unwrap();
    assert!(!refused.status.success());
    stderr(&refused)
}

#[test]
fn without_rust_cuda_the_compiler_is_rustc_which_names_what_it_lacks() {
    let build = ["build", "k"];
    assert_contains(
        &with_bare_rust("1.95.0", &build),
        "`rustup component add rust-src llvm-tools`",
    );
    assert_contains(
        &with_bare_rust("1.80.1", &build),
        "Rust 1.95 or later, and this is 1.80.1",
    );
}

#[test]
fn a_named_compiler_has_no_fallback() {
    let named = |name| with_bare_rust("1.95.0", &["build", "k", "--compiler", name]);
    assert_contains(&named("Rust-CUDA"), "toolchain is not installed");
    assert_contains(&named("gcc"), "use `rust-cuda` or `rustc`");
}

#[test]
fn stale_ptx_names_the_set_up_command() {
    let stale = run(&Project::of(""), &["ptx", "k"]);
    assert_eq!(stale.status.code(), Some(3));
    assert_contains(&stderr(&stale), "`cargo run -p warplab-toolchain -- setup`");
}

#[test]
fn an_older_toolchain_or_archive_must_be_rebuilt() {
    let project = Project::of("");
    project.write("new home/toolchain-0123456789abcdef/bin/rustc", "");
    let mut tar = std::process::Command::new("tar");
    tar.current_dir(project.path("new home"));
    tar.args(["-czf", "../old.tar.gz", "toolchain-0123456789abcdef"]);
    assert!(tar.status().unwrap().success());
    for args in [&["status"][..], &["build", "k"], &["unpack", "old.tar.gz"]] {
        let refused = run(&project, args);
        assert!(!refused.status.success());
        let printed = stderr(&refused) + &String::from_utf8_lossy(&refused.stdout);
        assert_contains(
            &printed,
            "toolchain-0123456789abcdef; for this one the toolchain must be rebuilt",
        );
    }
}

#[test]
#[ignore = "needs what the set-up needs: curl, g++ and free disk space"]
fn a_package_with_the_wrong_hash_is_not_unpacked() {
    let project = Project::new(&[(
        "mirror/linux-64/rust-1.96.0-h53717f1_0.conda",
        "other bytes",
    )]);
    let mirror = format!("file://{}", project.path("mirror").display());
    let refused = (project.command(&["setup", "--compiler", "rust-cuda"]))
        .env("WARPLAB_HOME", project.path("home"))
        .env("WARPLAB_CONDA_FORGE", mirror.replace(' ', "%20"))
        .output()
        .unwrap();
    assert_eq!(refused.status.code(), Some(3));
    assert_contains(&stderr(&refused), "wrong checksum");
    assert!(crate::files_below(&project.path("home/work")).is_empty());
}

#[test]
fn versions_that_an_older_warplab_pinned_are_not_dropped_in_silence() {
    let project = Project::of("");
    project.write("k/ptx/dependencies.lock", "version = 3");
    let refused = run(&project, &["ptx", "k"]);
    assert_eq!(refused.status.code(), Some(2));
    assert_contains(&stderr(&refused), "`warplab new --update`");
}

#[test]
fn the_set_up_lists_all_that_is_missing_before_it_starts() {
    let project = Project::new(&[]);
    let mut setup = project.command(&["setup", "--rust-source", "absent.tar.gz"]);
    let refused = setup
        .env_remove("WARPLAB_COMPILER")
        .env("WARPLAB_HOME", project.path("home"))
        .env("PATH", project.path(""))
        .output()
        .unwrap();
    assert_eq!(refused.status.code(), Some(3));
    for missing in ["`curl`", "`g++`", "absent.tar.gz is not a file"] {
        assert_contains(&stderr(&refused), missing);
    }
    assert!(!project.path("home/work").exists());
}

#[test]
fn a_wrong_archive_installs_nothing() {
    let project = Project::new(&[("notes.txt", "no archive")]);
    let mut tar = std::process::Command::new("tar");
    assert!(
        tar.current_dir(project.path(""))
            .args(["-czf", "other.tar.gz", "notes.txt"])
            .status()
            .unwrap()
            .success()
    );
    for (file, message) in [
        ("notes.txt", "cannot unpack"),
        ("other.tar.gz", "the same version"),
        ("absent", "No such file"),
    ] {
        let refused = run(&project, &["unpack", file]);
        assert_eq!(refused.status.code(), Some(2));
        assert_contains(&stderr(&refused), message);
    }
    assert_eq!(run(&project, &["status"]).status.code(), Some(3));
}

#[test]
#[ignore = "needs the kernel toolchain, and takes minutes"]
fn a_packed_toolchain_gives_the_same_ptx_at_another_path() {
    let project = Project::of(&kernel("k", "[1, 2, 3][*out as usize]"));
    let pack = || project.command(&["pack", "class.tar.gz"]).output().unwrap();
    let packed = pack();
    assert!(packed.status.success(), "{}", stderr(&packed));
    assert_contains(&stderr(&pack()), "exists already");
    let unpacked = run(&project, &["unpack", "class.tar.gz"]);
    assert!(unpacked.status.success(), "{}", stderr(&unpacked));
    assert_eq!(
        String::from_utf8(run(&project, &["build", "k"]).stdout).unwrap(),
        project.build()
    );
}
