//! Installs and drives the two [compilers](Compiler) of Rust kernels.
//!
//! - A build script calls [`embed`], and a test opens a [`KernelCrate`]. Both use the PTX that is
//!   checked in, and need the toolchain only once a kernel has been edited.
//! - [`compile`] turns any kernel crate into one PTX text.
//! - [`setup`], [`status`], [`pack`] and [`unpack`] look after the installed toolchain. They need
//!   the feature `setup`, which is on by default.

#![warn(missing_docs)]

mod checked_in;
mod compile;
mod compiler;
mod embed;
mod error;
mod files;
mod home;
mod libraries;
mod manifest;
mod process;
mod recipe;
mod rustc;
#[cfg(feature = "setup")]
mod setup;

pub use checked_in::{Built, KernelCrate};
pub use compile::{CompileOptions, Compiled, compile, compile_with};
pub use compiler::Compiler;
pub use embed::{embed, embed_as};
pub use error::Error;
pub use home::home_folder;
pub use manifest::{Lock, Locked};
#[cfg(feature = "setup")]
pub use setup::{SetupOptions, Status, pack, pack_into, setup, status, unpack};
