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

mod arguments;

use arguments::GPU;
use rustc_driver::{Callbacks, Compilation};
use rustc_interface::interface::{Compiler, Config};
use rustc_session::config::Input;
use rustc_span::Symbol;
use rustc_target::json::ToJson;
use rustc_target::spec::{Target, TargetTuple};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::{env, path};

/// The variables that change the output, so that Cargo must compile again when they change.
const SETTINGS: [&str; 2] = ["WARPLAB_REMAP", "WARPLAB_SPLIT"];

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
                .struct_span_err(obsolete, arguments::REGISTER_ATTR)
                .with_help(arguments::REGISTER_ATTR_HELP)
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

fn main() -> ExitCode {
    let program = env::current_exe().expect("the compiler has a path");
    let sysroot = program
        .ancestors()
        .nth(2)
        .expect("the compiler lies in bin/");
    let mut args: Vec<String> = env::args().collect();
    if !arguments::is_for_gpu(&args) {
        let error = Command::new(sysroot.join("bin/host-rustc"))
            .args(&args[1..])
            .exec();
        panic!("cannot start the stock compiler: {error}");
    }

    args.push(format!("--sysroot={}", sysroot.display()));
    args.push(format!(
        "-Zcodegen-backend={}",
        sysroot.join("lib/librustc_codegen_nvvm.so").display()
    ));
    let is_users = arguments::adjust(&mut args);

    // SAFETY: there is no other thread yet.
    unsafe { env::set_var("RUSTC_BOOTSTRAP", "1") };
    rustc_driver::catch_with_exit_code(|| {
        rustc_driver::run_compiler(&args, &mut GpuCrate { is_users })
    })
}
