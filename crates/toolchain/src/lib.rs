//! Installs and drives rustc_codegen_nvvm, the compiler of Rust kernels.
