//! For each example: its launch and its CPU version.

pub mod axpy;
pub mod nbody;
pub mod softmax;
pub mod spmv;
pub mod tour;
