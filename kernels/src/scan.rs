//! The inclusive prefix sum: `sums[i] = values[0] + ... + values[i]`, wrapping on overflow.

pub mod look_back;
pub mod one_block;
pub mod passes;
