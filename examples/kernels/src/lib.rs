//! Kernels as a project of your own would have them.

pub mod axpy;
pub mod nbody;
pub mod softmax;
pub mod spmv;
pub mod tour;
