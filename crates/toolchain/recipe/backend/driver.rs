//! The toolchain's `rustc`. Build scripts and proc macros go to the stock compiler. GPU crates are
//! compiled here, in a way that depends on no folder's name.

#![feature(rustc_private)]

extern crate rustc_ast;
extern crate rustc_builtin_macros;
extern crate rustc_driver;
extern crate rustc_expand;
extern crate rustc_interface;
extern crate rustc_session;
extern crate rustc_span;
extern crate rustc_target;

use rustc_driver::{Callbacks, Compilation};
use rustc_interface::interface::{Compiler, Config};
use rustc_session::config::Input;
use rustc_span::Symbol;
use rustc_target::json::ToJson;
use rustc_target::spec::{Target, TargetTuple};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::{env, path};

const GPU: &str = "nvptx64-nvidia-cuda";

const FLAGS: [&str; 8] = [
    "-Zunstable-options",
    "-Cpanic=abort",
    // The link step, the notes and the simulator know Rust's symbols by their `_ZN`.
    "-Csymbol-mangling-version=legacy",
    // The code of a macro has the line of its call.
    "-Ccollapse-macro-debuginfo=yes",
    // It would copy a barrier into two branches.
    "-Zmir-enable-passes=-JumpThreading",
    // All threads hold the same `&mut [T]`.
    "-Zmutable-noalias=no",
    // A kernel takes slices.
    "-Aimproper_ctypes_definitions",
    "-Ainternal_features",
];

/// Kernels written for rust-cuda test these.
const KNOWN_FEATURES: &str = r#"--check-cfg=cfg(target_feature, values(
    "compute_35", "compute_37", "compute_50", "compute_52", "compute_53", "compute_60", "compute_61", "compute_62",
    "compute_70", "compute_72", "compute_75", "compute_80", "compute_86", "compute_87", "compute_89", "compute_90",
    "compute_90a"))"#;

/// The variables that change the output, so that Cargo must compile again when they change.
const SETTINGS: [&str; 2] = ["WARPLAB_REMAP", "WARPLAB_SPLIT"];

/// Packages that are never the user's own code, wherever they lie.
const LIBRARIES: [&str; 2] = ["cuda_std", "warplab-device"];

struct GpuCrate {
    /// Whether the user wrote it, or else it is a library.
    is_users: bool,
}

impl Callbacks for GpuCrate {
    fn config(&mut self, config: &mut Config) {
        config.opts.target_triple = target();
        // Cargo gives the sources of a workspace's members relative to its root.
        if let Input::File(file) = &mut config.input
            && let Ok(absolute) = path::absolute(&file)
        {
            *file = absolute;
        }
        if self.is_users {
            config.track_state = Some(Box::new(|session, _| {
                for name in SETTINGS {
                    let value = env::var(name).ok().map(|value| Symbol::intern(&value));
                    let setting = (Symbol::intern(name), value);
                    session.env_depinfo.borrow_mut().insert(setting);
                }
            }));
        }
    }

    /// Adds the attributes that GPU code needs at the head of its crate.
    fn after_crate_root_parsing(
        &mut self,
        compiler: &Compiler,
        krate: &mut rustc_ast::Crate,
    ) -> Compilation {
        let session = &compiler.sess;
        let written = rustc_expand::config::pre_configure_attrs(session, &krate.attrs);
        let has = |name| {
            written
                .iter()
                .any(|attribute| attribute.has_name(Symbol::intern(name)))
        };
        let enables = |attribute: &rustc_ast::Attribute, feature| {
            let features = attribute.meta_item_list().unwrap_or_default();
            attribute.has_name(Symbol::intern("feature"))
                && features
                    .iter()
                    .any(|item| item.has_name(Symbol::intern(feature)))
        };

        let obsolete = written.iter().filter(|attribute| {
            enables(attribute, "register_attr")
                || attribute.has_name(Symbol::intern("register_attr"))
        });
        let obsolete: Vec<_> = obsolete.map(|attribute| attribute.span).collect();
        if !obsolete.is_empty() {
            session
                .dcx()
                .struct_span_err(
                    obsolete,
                    "Rust no longer has `register_attr`, and kernels do not need it",
                )
                .with_help("delete `feature(register_attr)` and `register_attr(nvvm_internal)`")
                .emit();
            return Compilation::Stop;
        }

        let mut missing = Vec::new();
        if self.is_users && !has("no_std") && !has("no_core") {
            missing.push("no_std".to_owned());
        }
        if !written
            .iter()
            .any(|attribute| enables(attribute, "asm_experimental_arch"))
        {
            missing.extend(
                ["feature(asm_experimental_arch)", "allow(unused_features)"].map(String::from),
            );
        }
        rustc_builtin_macros::cmdline_attrs::inject(krate, &session.psess, &missing);
        Compilation::Continue
    }
}

/// rustc's own target, but for one rule: the backend refuses a cycle of statics only if a kernel reaches it.
fn target() -> TargetTuple {
    let mut target = Target::expect_builtin(&TargetTuple::from_tuple(GPU));
    target.static_initializer_must_be_acyclic = false;
    TargetTuple::TargetJson {
        path_for_rustdoc: Default::default(),
        tuple: GPU.into(),
        contents: target.to_json().to_string(),
    }
}

/// The `FOLDER=NAME` pairs by which rustc names a package's files. The last one that fits wins.
fn file_names(is_users: bool) -> Vec<String> {
    let (Ok(folder), Ok(package)) = (env::var("CARGO_MANIFEST_DIR"), env::var("CARGO_PKG_NAME"))
    else {
        return Vec::new();
    };
    let mut names = if is_users {
        env::var("WARPLAB_REMAP")
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect()
    } else if let Some(library) = standard_library(&folder) {
        vec![format!("{library}=library:rust")]
    } else {
        vec![format!("{folder}=library:{package}")]
    };
    if let Ok(generated) = env::var("OUT_DIR") {
        names.push(format!("{generated}=library:{package}/generated"));
    }
    names
}

fn is_sysroot() -> bool {
    env::args().any(|arg| arg == "-Zforce-unstable-if-unmarked")
}

/// Rust's `library` folder, if this package is in it. `core` includes files from the folders beside its own.
fn standard_library(folder: &str) -> Option<&str> {
    let end = folder.rfind("/library/").filter(|_| is_sysroot())?;
    Some(&folder[..end + "/library".len()])
}

fn main() -> ExitCode {
    let program = env::current_exe().expect("the compiler has a path");
    let sysroot = program
        .ancestors()
        .nth(2)
        .expect("the compiler lies in bin/");
    let mut args: Vec<String> = env::args().collect();
    if !args
        .iter()
        .any(|arg| arg.strip_prefix("--target=").unwrap_or(arg) == GPU)
    {
        let error = Command::new(sysroot.join("bin/host-rustc"))
            .args(&args[1..])
            .exec();
        panic!("cannot start the stock compiler: {error}");
    }

    // Cargo's value, which enters every symbol's hash, depends on the package's folder.
    let [name, version] =
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| env::var(name).unwrap_or_default());
    for arg in args.iter_mut().filter(|arg| arg.starts_with("metadata=")) {
        *arg = format!("metadata={name}-{version}");
    }
    args.push(format!("--sysroot={}", sysroot.display()));
    args.push(format!(
        "-Zcodegen-backend={}",
        sysroot.join("lib/librustc_codegen_nvvm.so").display()
    ));
    args.extend(FLAGS.map(String::from));

    // Neither a build script's probe nor Cargo's own is a crate. Cargo reads the warnings of its probe.
    let is_crate = env::var_os("CARGO_CRATE_NAME").is_some();
    // Cargo caps the lints of what comes from a registry or from git.
    let capped = args.iter().any(|arg| arg.starts_with("--cap-lints"));
    let is_users = is_crate && !capped && !is_sysroot() && !LIBRARIES.contains(&&*name);
    if is_crate && !is_users && !capped {
        args.push("--cap-lints=allow".into());
    }
    if is_users {
        args.push("--extern=force,nounused:gpu_float".into());
    }
    if args.iter().any(|arg| arg.starts_with("--check-cfg")) {
        args.push(KNOWN_FEATURES.into());
    }
    args.extend(
        file_names(is_users)
            .iter()
            .map(|pair| format!("--remap-path-prefix={pair}")),
    );

    // SAFETY: there is no other thread yet.
    unsafe { env::set_var("RUSTC_BOOTSTRAP", "1") };
    rustc_driver::catch_with_exit_code(|| {
        rustc_driver::run_compiler(&args, &mut GpuCrate { is_users })
    })
}
