//! Each pixel becomes the weighted sum of the 5 x 5 pixels around it, with zeros past the edges.
//!
//! As in neural networks, the weights are not flipped: `weights[(0, 0)]` meets the top left pixel.

pub mod constant;
pub mod naive;
pub mod registers;
pub mod tiled;

/// The weights reach this many pixels to each side.
pub const RADIUS: u32 = 2;
/// The side of the weights.
pub const SIDE: u32 = 2 * RADIUS + 1;
