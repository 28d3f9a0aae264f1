//! The versions that decide whether PTX is fresh, and which toolchain compiles it.

/// The Rust that rustc_codegen_nvvm is ported to.
pub const RUST: &str = "1.96.0";

/// Rust's name for the target.
pub const GPU: &str = "nvptx64-nvidia-cuda";

/// The hash of all that rust-cuda's toolchain is built from. It is written here so that a build
/// script needs none of those sources. `warplab-toolchain` refuses to set up if the two differ.
pub const TOOLCHAIN: &str = "74757b29bfc95106";

/// Raise this when compile/ or postprocess/ makes other PTX from the same sources and the same toolchain.
pub const COMPILE_REVISION: &str = "10";

/// Raise this when rustc/ makes other PTX from the same sources.
pub const RUSTC_REVISION: &str = "5";
