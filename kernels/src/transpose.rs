//! `flipped[(col, row)] = matrix[(row, col)]`, both row-major.

pub mod large_tiles;
pub mod naive;
pub mod padded;
pub mod tiled;
