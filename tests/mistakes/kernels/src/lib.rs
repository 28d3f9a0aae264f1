//! Kernels that are wrong on purpose, and their correct twins.
//!
//! Where the two differ in a line or so, they share a function, and a constant picks the line.

// The tests are the only callers, and several break the contracts on purpose.
#![allow(clippy::missing_safety_doc)]
// A raw kernel follows its CUDA C++ line by line, and nearly every line is unsafe.
#![allow(unsafe_op_in_unsafe_fn)]

pub mod barriers;
pub mod bounds;
pub mod copies;
pub mod elements;
pub mod launches;
pub mod matmul;
pub mod oversized;
pub mod panics;
pub mod reach;
pub mod signals;
pub mod slow;
pub mod values;
pub mod warps;

use cuda_std::thread::{block_dim, block_idx, thread_idx};

#[inline(always)]
fn global_x() -> u32 {
    block_idx().x * block_dim().x + thread_idx().x
}

#[inline(always)]
fn global_y() -> u32 {
    block_idx().y * block_dim().y + thread_idx().y
}
