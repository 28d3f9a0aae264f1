//! How often each byte occurs, added to 256 `bins`, which the host sets to zero first.

pub mod atomic;
pub mod lane_bins;
pub mod shared_bins;
pub mod vector;

/// One for each value of a byte.
pub const BINS: u32 = 256;
