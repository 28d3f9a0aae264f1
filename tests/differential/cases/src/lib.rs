//! Functions that are compiled twice: for the CPU, and for the GPU. See docs/rust-in-kernels.md.

#![no_std]

extern crate alloc;

#[macro_use]
pub mod case;
#[rustfmt::skip]
pub mod random;
pub mod value;

pub mod atomics;
pub mod calls;
pub mod casts;
pub mod collections;
pub mod data;
pub mod endless;
pub mod floats;
pub mod formatting;
pub mod heap;
pub mod idioms;
pub mod integers;
pub mod libraries;
pub mod locals;
pub mod loops;
pub mod memory;
pub mod parameters;
pub mod recent;
pub mod slices;
pub mod stamped;
pub mod statics;
