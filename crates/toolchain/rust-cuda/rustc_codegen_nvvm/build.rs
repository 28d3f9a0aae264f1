//! Compiles the C++ and libintrinsics.ll, and links LLVM 7.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const SOURCES: [&str; 5] = [
    "Endless.cpp",
    "Legalize.cpp",
    "Link.cpp",
    "Optimize.cpp",
    "RustWrapper.cpp",
];

const COMPONENTS: [&str; 5] = ["ipo", "bitreader", "bitwriter", "linker", "nvptx"];

fn output(program: impl AsRef<OsStr>, args: &[&str]) -> String {
    let mut command = Command::new(program);
    let output = command.args(args).stderr(Stdio::inherit()).output();
    let output = output.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn main() {
    println!("cargo:rerun-if-env-changed=LLVM_CONFIG");
    println!("cargo:rerun-if-env-changed=CUDA_PATH");
    println!("cargo:rerun-if-changed=rustc_llvm_wrapper");
    println!("cargo:rerun-if-changed=libintrinsics.ll");

    let llvm_config = env::var_os("LLVM_CONFIG").unwrap_or("llvm-config".into());
    // Each folder is asked for alone: llvm-config quotes nothing, and a path may hold a space.
    let ask = |args: &[&str]| output(&llvm_config, args);
    assert!(
        ask(&["--version"]).starts_with("7."),
        "LLVM_CONFIG must name the llvm-config of LLVM 7"
    );

    let bitcode = PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("libintrinsics.bc");
    output(
        Path::new(&ask(&["--bindir"])).join("llvm-as"),
        &["libintrinsics.ll", "-o", bitcode.to_str().unwrap()],
    );
    let cuda = find_cuda_helper::find_cuda_root().expect("CUDA_PATH must name a CUDA toolkit");
    let libdevice = cuda.join("nvvm/libdevice/libdevice.10.bc");
    println!("cargo:rustc-env=LIBDEVICE={}", libdevice.display());

    cc::Build::new()
        .cpp(true)
        .std("c++14")
        .flag("-w")
        .flag("-fno-exceptions")
        .define("NDEBUG", None)
        .include(ask(&["--includedir"]))
        .files(SOURCES.map(|file| Path::new("rustc_llvm_wrapper").join(file)))
        .compile("llvm-wrapper");

    println!("cargo:rustc-link-search=native={}", ask(&["--libdir"]));
    for (kind, option) in [("static", "--libs"), ("dylib", "--system-libs")] {
        let libraries = ask(&[&["--link-static", option], &COMPONENTS[..]].concat());
        for library in libraries.split_whitespace() {
            println!("cargo:rustc-link-lib={kind}={}", &library["-l".len()..]);
        }
    }
    // LLVM 7's options get their defaults from `.ctors` sections, which rustc's own linker never runs.
    println!("cargo:rustc-link-arg=-fuse-ld=bfd");
    // The rustc that loads us may hold a newer LLVM, whose functions have the same names.
    println!("cargo:rustc-link-arg=-Wl,-Bsymbolic,--exclude-libs,ALL");
    println!("cargo:rustc-link-arg=-Wl,-rpath,$ORIGIN");
}
