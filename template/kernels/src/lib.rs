//! The code that runs on the GPU. `ptx/` holds the compiled result.

pub mod saxpy;
pub mod transform;

// The host names the same versions of these through this crate.
pub use cuda_std::{glam, half};
