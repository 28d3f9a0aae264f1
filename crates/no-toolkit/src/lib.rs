//! Stands in for `find_cuda_helper`, so that cust builds with no CUDA toolkit.
//!
//! The real crate makes cust link `libcuda`. warplab-runtime opens the driver at run time instead.

/// Called by cust's build scripts. There is nothing to link.
pub fn include_cuda() {}
