//! The sum of all values, added to `total[0]`, which the host sets to zero first.

pub mod atomic;
pub mod grid_stride;
pub mod no_divergence;
pub mod shuffle;
pub mod tree;
