//! A texture reads between pixels and past the edges, so a turn is one sample for each thread.

pub mod by_hand;

use cuda_std::glam::{Vec2, vec2};
use cuda_std::{kernel, thread};
use warplab_device::{Texture2, View2Mut};

/// Turns an image about its centre. `turn` is the angle's cosine and sine. The texture has the size
/// of `turned`, a linear filter and a black border.
#[kernel]
pub fn rotate(image: Texture2<u8>, turn: [f32; 2], mut turned: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < turned.rows() && col < turned.cols() {
        let point = source((row, col), (turned.rows(), turned.cols()), turn);
        // A texture gives a byte as a float from 0 to 1.
        turned[(row, col)] = image.sample(point.x, point.y).mul_add(255.0, 0.5) as u8;
    }
}

/// The point that the turn brings to the centre of a pixel. Going back from each result leaves no
/// holes, as sending each pixel forward would.
#[inline(always)]
fn source((row, col): (u32, u32), (rows, cols): (u32, u32), turn: [f32; 2]) -> Vec2 {
    let centre = vec2(cols as f32, rows as f32) / 2.0;
    let (from, [cos, sin]) = (vec2(col as f32, row as f32) + 0.5 - centre, turn);
    // ptxas may or may not fuse `a * b + c`. With `mul_add`, every device gives the same pixels.
    vec2(
        cos.mul_add(from.x, sin.mul_add(-from.y, centre.x)),
        sin.mul_add(from.x, cos.mul_add(from.y, centre.y)),
    )
}
