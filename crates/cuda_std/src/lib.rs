//! # CUDA Standard Library
//!
//! The CUDA Standard Library provides a curated set of abstractions for writing performant, reliable, and
//! understandable GPU kernels using the Rustc NVVM backend.
//!
//! This library will build on non-nvptx targets or targets not using the nvvm backend. However, it will not
//! be usable, and it will throw linker errors if you attempt to use most of the functions in the library.
//! However, [`kernel`] automatically cfg-gates the function annotated for `nvptx64` or `nvptx`, therefore,
//! no "actual" functions from this crate should be used when compiling for a non-nvptx target.
//!
//! This crate cannot be used with the llvm ptx backend either, it heavily relies on external functions implicitly
//! defined by the nvvm backend, as well as internal attributes.
//!
//! # Structure
//!
//! This library tries to follow the structure of the Rust standard library to some degree, where
//! different concepts are separated into their own modules.
//!
//! # The Prelude
//!
//! In order to simplify imports, we provide a prelude module which contains GPU analogues to standard library
//! structures as well as common imports such as [`thread`].

#![cfg_attr(
    target_os = "cuda",
    no_std,
    feature(alloc_error_handler, link_llvm_intrinsics, rustc_attrs),
    allow(internal_features)
)]
#![cfg_attr(stock_rustc, feature(core_intrinsics))]
// Upstream's files are kept as they were released.
#![allow(unexpected_cfgs, unused_attributes)]
#![allow(clippy::doc_lazy_continuation, clippy::unnecessary_cast)]

extern crate alloc;

// `asm!` left the prelude in Rust 1.59.
#[allow(unused_macros)]
macro_rules! asm {
    ($($tokens:tt)*) => { core::arch::asm!($($tokens)*) };
}

pub mod atomic;
pub mod cfg;
pub mod float;
#[doc(hidden)]
pub mod host;
#[allow(warnings)]
pub mod intrinsics;
pub mod io;
pub mod mem;
pub mod misc;
pub mod ptr;
pub mod shared;
#[doc(hidden)]
#[cfg_attr(stock_rustc, path = "site/rustc.rs")]
#[cfg_attr(not(stock_rustc), path = "site/nvvm.rs")]
pub mod site;
pub mod thread;
pub mod warp;

mod float_ext;

pub use cuda_std_macros::*;
pub use float::GpuFloat;
pub use float_ext::*;
pub use glam;
pub use half;
pub use io::{assert_eq, assert_ne};
pub use vek;

// With macros of our own, a glob import would make `println!` ambiguous in a crate that has std.
#[cfg(not(target_os = "cuda"))]
pub use std::{print, println};

pub use half::{bf16, f16};

pub mod prelude {
    pub use crate::f16;
    pub use crate::kernel;
    pub use crate::thread;
    pub use crate::{assert_eq, assert_ne, print, println};
    pub use alloc::{
        borrow::ToOwned,
        boxed::Box,
        format,
        rc::Rc,
        string::{String, ToString},
        vec::Vec,
    };
}

#[cfg(any(target_arch = "nvptx", target_arch = "nvptx64"))]
#[alloc_error_handler]
fn alloc_handler(layout: core::alloc::Layout) -> ! {
    core::panic!("Memory allocation of {} bytes failed", layout.size());
}

// The backend turns each panic into a trap before it gets here.
#[cfg(any(target_arch = "nvptx", target_arch = "nvptx64"))]
#[panic_handler]
fn panic(_info: &core::panic::PanicInfo) -> ! {
    extern "C" {
        fn __nvvm_trap() -> !;
    }

    unsafe { __nvvm_trap() };
}
