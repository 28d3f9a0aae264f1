//! The toolchain's `rustc`. Build scripts and proc macros go to the stock compiler. GPU crates are
//! compiled here, in a way that depends on no folder's name.

#![feature(rustc_private)]

extern crate rustc_ast_pretty;
extern crate rustc_builtin_macros;
extern crate rustc_driver;
extern crate rustc_interface;

use rustc_ast_pretty::pprust::attribute_to_string;
use rustc_driver::{Callbacks, Compilation, RunCompiler};
use rustc_interface::{interface::Compiler, Queries};
use std::{env, fs, os::unix::process::CommandExt, path::Path, process};

/// What GPU code needs at the head of its crate, each with the word that shows it is there already.
const CRATE_ATTRIBUTES: [(&str, &str); 4] = [
    ("register_attr", "feature(register_attr)"),
    ("nvvm_internal", "register_attr(nvvm_internal)"),
    ("asm_experimental_arch", "feature(asm_experimental_arch)"),
    ("asm_const", "feature(asm_const)"),
];

struct AddCrateAttributes;

impl Callbacks for AddCrateAttributes {
    fn after_parsing<'tcx>(&mut self, compiler: &Compiler, queries: &'tcx Queries<'tcx>) -> Compilation {
        if let Ok(parsed) = queries.parse() {
            let mut krate = parsed.peek_mut();
            let written = krate.attrs.iter().filter(|attribute| attribute.doc_str().is_none());
            let written: String = written.map(attribute_to_string).collect();
            let missing = CRATE_ATTRIBUTES.iter().filter(|(word, _)| !written.contains(word));
            let missing: Vec<String> = missing.map(|(_, attribute)| attribute.to_string()).collect();
            let session = &compiler.session().parse_sess;
            *krate = rustc_builtin_macros::cmdline_attrs::inject(krate.clone(), session, &missing);
        }
        Compilation::Continue
    }
}

/// The flags that name a package's files: those that warplab staged beside its manifest, or a library's.
fn naming_flags() -> Vec<String> {
    let (folder, name) = match (env::var("CARGO_MANIFEST_DIR"), env::var("CARGO_PKG_NAME")) {
        (Ok(folder), Ok(name)) => (folder, name),
        _ => return Vec::new(),
    };
    let mut flags = match fs::read_to_string(Path::new(&folder).join(".warplab-flags")) {
        Ok(flags) => flags.lines().map(String::from).collect(),
        Err(_) => vec![format!("--remap-path-prefix={folder}=library:{name}")],
    };
    if let Ok(generated) = env::var("OUT_DIR") {
        flags.push(format!("--remap-path-prefix={generated}=library:{name}/generated"));
    }
    flags
}

fn main() {
    let program = env::current_exe().expect("the compiler has a path");
    let sysroot = program.ancestors().nth(2).expect("the compiler lies in bin/");
    let mut args: Vec<String> = env::args().collect();
    if !args.iter().any(|arg| arg == "nvptx64-nvidia-cuda") {
        let error = process::Command::new(sysroot.join("bin/host-rustc")).args(&args[1..]).exec();
        panic!("cannot start the stock compiler: {error}");
    }

    // Cargo's value, which enters every symbol's hash, depends on the package's folder.
    for arg in args.iter_mut().filter(|arg| arg.starts_with("metadata=")) {
        *arg = format!("metadata={}", env::var("CARGO_PKG_VERSION").unwrap_or_default());
    }
    args.push(format!("--sysroot={}", sysroot.display()));
    // All threads hold the same `&mut [T]`.
    args.push("-Zmutable-noalias=no".into());
    args.push("-Aimproper_ctypes_definitions".into());
    let naming = naming_flags();
    let capped = args.iter().any(|arg| arg == "--cap-lints");
    if !capped && naming.first().map_or(false, |flag| flag.contains("=library:")) {
        args.push("--cap-lints=allow".into());
    }
    args.extend(naming);

    rustc_driver::set_sigpipe_handler();
    let run = || RunCompiler::new(&args, &mut AddCrateAttributes).run();
    process::exit(rustc_driver::catch_with_exit_code(run))
}
