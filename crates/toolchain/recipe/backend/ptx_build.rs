//! `ptx-build OUT.ptx CARGO_ARG...`: compiles one kernel crate through cuda_builder.

use cuda_builder::{CudaBuilder, DebugInfo, NvvmArch};

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    // Started in `/`, Cargo 1.63 meets none of the user's configuration files.
    let built = CudaBuilder::new("/")
        .build_args(&args[1..])
        .arch(NvvmArch::Compute70)
        .debug(DebugInfo::LineTables)
        .copy_to(&args[0])
        .build();
    // Cargo has already said what went wrong.
    std::process::exit(built.is_err().into());
}
