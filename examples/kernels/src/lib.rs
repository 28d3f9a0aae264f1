//! Kernels as a project of your own would have them.

#![no_std]

pub mod nbody;
pub mod softmax;
pub mod spmv;
pub mod tour;
