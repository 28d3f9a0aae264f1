//! `c = a * b`, with `a`: m x k, `b`: k x n and `c`: m x n, all row-major.

pub mod naive;
pub mod tiled;
