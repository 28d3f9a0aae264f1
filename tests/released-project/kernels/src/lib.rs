//! The code that runs on the GPU. Rust 1.63 compiles it, and `ptx/` holds the result.

#![no_std]

// Some of cuda_std's macros name it.
extern crate alloc;

pub mod saxpy;
pub mod checksum;
