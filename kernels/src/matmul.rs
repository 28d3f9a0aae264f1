//! `c = a * b`, with `a`: m x k, `b`: k x n and `c`: m x n, all row-major.

pub mod fitted;
pub mod float4;
pub mod naive;
pub mod pipelined;
pub mod registers;
pub mod tiled;
pub mod uncoalesced;
pub mod warp_tiles;
