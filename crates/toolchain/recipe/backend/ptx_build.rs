//! `ptx-build OUT.ptx CARGO_ARG... [-- RUSTC_ARG...]`: compiles one kernel crate through cuda_builder.

use cuda_builder::{CudaBuilder, CudaBuilderError, DebugInfo, NvvmArch};
use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let program = env::current_exe().expect("the program has a path");
    let mut path = program
        .parent()
        .expect("it lies in bin/")
        .as_os_str()
        .to_owned();
    path.push(":");
    path.push(env::var_os("PATH").unwrap_or("/usr/bin:/bin".into()));
    // SAFETY: there is no other thread.
    unsafe {
        env::set_var("PATH", path);
        // These override the user's configuration of Cargo.
        env::set_var("RUSTC", program.with_file_name("rustc"));
        env::set_var("RUSTC_WRAPPER", "");
        env::set_var("RUSTC_WORKSPACE_WRAPPER", "");
    }
    let built = CudaBuilder::new(".")
        .build_args(&args[1..])
        .arch(NvvmArch::Compute70)
        .debug(DebugInfo::LineTables)
        .copy_to(&args[0])
        .build();
    match built {
        Ok(_) => return ExitCode::SUCCESS,
        // Cargo has already said what went wrong.
        Err(CudaBuilderError::BuildFailed) => {}
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}
