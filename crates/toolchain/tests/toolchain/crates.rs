//! The kinds of crate that users bring, and the errors that they get.

use crate::{MANIFEST, Project, assert_contains, files_below, kernel};
use std::time::{Duration, SystemTime};
use warplab_toolchain::{CompileOptions, Error, compile};

fn no_std(source: &str) -> String {
    format!("#![no_std]\n{source}")
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_rust_cuda_crate_builds_unchanged_and_stays_so() {
    let project = Project::of(
        "#![cfg_attr(target_os = \"cuda\", no_std, feature(register_attr), register_attr(nvvm_internal))]
         use cuda_std::prelude::*;
         #[kernel]
         pub unsafe fn add(a: &[f32], b: &[f32], c: *mut f32) {
             let i = thread::index_1d() as usize;
             if i < a.len() { *c.add(i) = a[i] + b[i]; }
         }",
    );
    project.write(
        "k/Cargo.toml",
        &format!("\u{feff}{MANIFEST}[lib]\ncrate-type = [\"cdylib\", \"rlib\"]\n")
            .replace('\n', "\r\n"),
    );
    let before = files_below(&project.path(""));
    let ptx = project.build();
    for part in [".target sm_70", ".entry add(", "\"k/src/lib.rs\""] {
        assert_contains(&ptx, part);
    }
    assert_eq!(files_below(&project.path("")), before);
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_workspace_member_builds_with_its_path_dependency() {
    let project = Project::new(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['k', 'shared']\nresolver = '3'\npackage = { version = '1.2.3', edition = '2024' }\n\
             dependencies = { cuda_std = '0.2', shared = { path = 'shared', features = ['a'] } }",
        ),
        (
            "k/Cargo.toml",
            "package = { name = 'my-kernels', version.workspace = true, edition.workspace = true }\nlints.workspace = true\n\
             dependencies = { cuda_std.workspace = true, shared = { workspace = true, features = ['b'] } }\n\
             dev-dependencies = { absent = { path = '../absent' } }",
        ),
        (
            "k/src/lib.rs",
            &no_std(&kernel(
                "k",
                "shared::VALUE + include!(concat!(env!(\"OUT_DIR\"), \"/n.rs\"))",
            )),
        ),
        (
            "k/build.rs",
            "fn main() { std::fs::copy(\"n.txt\", std::env::var(\"OUT_DIR\").unwrap() + \"/n.rs\").unwrap(); }",
        ),
        ("k/n.txt", "5"),
        (
            "shared/Cargo.toml",
            "package = { name = 'shared', edition = '2021' }\nfeatures = { a = [], b = [] }",
        ),
        (
            "shared/src/lib.rs",
            "#![no_std]\n#[cfg(all(feature = \"a\", feature = \"b\"))]\npub const VALUE: u32 = 1230;",
        ),
    ]);
    assert_contains(&project.build(), ", 1235;");

    // A file restored from a backup is older than the last build.
    project.write(
        "shared/src/lib.rs",
        "#![no_std]\npub const VALUE: u32 = 4560;",
    );
    let restored = std::fs::File::open(project.path("shared/src/lib.rs")).unwrap();
    restored
        .set_modified(SystemTime::now() - Duration::from_secs(3600))
        .unwrap();
    assert_contains(&project.build(), ", 4565;");
}

#[test]
#[ignore = "needs the kernel toolchain and the registry"]
fn registry_crates_resolve_to_versions_that_the_compiler_builds() {
    let project = Project::of(&no_std(&kernel(
        "k",
        "itoa::Buffer::new().format(*out).len() as u32",
    )));
    // The newest releases of itoa need a newer Rust.
    project.write("k/Cargo.toml", &format!("{MANIFEST}itoa = '1'"));
    assert_contains(&project.build(), ".entry k(");

    project.write(
        "k/Cargo.toml",
        &format!("{MANIFEST}itoa = '1'\nrand_core = '0.10'"),
    );
    assert_contains(&project.error(), "Rust 1.63");
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn errors_stand_at_the_users_own_lines() {
    let error = Project::of(&no_std(&kernel("k", "1.5"))).error();
    assert_contains(&error, "--> k/src/lib.rs:4:12");
    assert!(!error.contains("1.63"), "{error}");

    let newer = Project::of(&no_std(&kernel(
        "k",
        "{ let Some(n) = Some(1) else { return }; n }",
    )))
    .error();
    assert_contains(&newer, "kernels are compiled by Rust 1.63");
    assert_contains(
        &Project::of(&kernel("k", "1")).error(),
        "starts with `#![no_std]`",
    );
    assert_contains(
        &Project::of("#![no_std]\nextern crate cuda_std;").error(),
        "has no `#[kernel]`",
    );
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_compilation_that_hangs_is_stopped() {
    let project = Project::of(&no_std(&format!(
        "#![feature(const_eval_limit)]\n#![const_eval_limit = \"0\"]\nconst N: u32 = loop {{}};\n{}",
        kernel("k", "N")
    )));
    let compiled = compile(
        project.path("k"),
        &CompileOptions {
            timeout: Some(Duration::from_secs(2)),
        },
    );
    assert!(matches!(compiled, Err(Error::Timeout(_))), "{compiled:?}");
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn crates_of_one_name_compile_at_the_same_time() {
    std::thread::scope(|scope| {
        for value in ["1001", "1002", "1003"] {
            scope.spawn(move || {
                assert_contains(
                    &Project::of(&no_std(&kernel("k", value))).build(),
                    &format!(", {value};"),
                )
            });
        }
    });
}

#[test]
fn a_bad_manifest_is_named_before_the_toolchain_is_needed() {
    for (manifest, message) in [
        ("[package", "k/Cargo.toml: TOML parse error at line 1"),
        ("[workspace]", "there is no `package.name`"),
        (
            "package = { name = 'k', edition.workspace = true }",
            "no workspace sets `workspace.package.edition`",
        ),
        (
            "package.name = 'k'\nlib.path = 'absent.rs'",
            "there is no \"absent.rs\"",
        ),
        (
            "package.name = 'k'\ndependencies.far.git = 'elsewhere'",
            "name it by `path`",
        ),
        (
            "package.name = 'k'\ndependencies.near.path = '../absent'",
            "absent/Cargo.toml",
        ),
    ] {
        let project = Project::of("");
        project.write("k/Cargo.toml", manifest);
        assert_contains(&project.error().replace('\\', "/"), message);
    }
    assert_contains(&Project::new(&[]).error(), "does not exist");
    assert_contains(&Project::new(&[("k", "")]).error(), "is not a folder");
    let error = Project::new(&[("k/lib.rs", "")]).error();
    assert_contains(&error, "holds no Cargo.toml");
}
