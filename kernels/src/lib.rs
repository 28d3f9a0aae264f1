//! The kernels, one idea a file. Each top-level module becomes a PTX module of its own.

#![no_std]

pub mod blur;
pub mod brighten;
pub mod grayscale;
pub mod matmul;
pub mod vector_add;
pub mod volume_stencil;
