//! Compares the simulator with results recorded on a GPU.
//!
//! A [`Case`] is one launch. Its [`Probe`]s cut the [`Outcome`] into named results, and a
//! [`Recording`] keeps what the GPU gave for each.

mod case;
pub mod forms;
pub mod gpu;
pub mod kernels;
mod operands;
mod recording;
pub mod sim;
mod tolerance;
mod warp_forms;

pub use case::{Argument, Case, Outcome, Part, Probe};
pub use recording::Recording;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
