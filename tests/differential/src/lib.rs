//! Runs a case on the CPU and on a device, and compares. See docs/rust-in-kernels.md.

mod compare;
mod operands;
pub mod random;

pub use compare::{check, run};
