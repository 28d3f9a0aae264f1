//! What a texture does, spelled out: four loads, their guards and their weights.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

use super::source;

/// Turns an image about its centre. `turn` is the angle's cosine and sine. Both images: height x width.
#[kernel]
pub fn rotate_by_hand(image: View2<u8>, turn: [f32; 2], mut turned: View2Mut<u8>) {
    let col = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let row = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    if row < turned.rows() && col < turned.cols() {
        // A pixel's value holds at its centre, half a pixel from its corner.
        let point = source((row, col), (turned.rows(), turned.cols()), turn) - 0.5;
        let (corner, weight) = (point.floor(), point - point.floor());
        let pixel = |down: i32, right: i32| {
            // A negative index wraps round to a huge one.
            let y = (corner.y as i32).wrapping_add(down) as u32;
            let x = (corner.x as i32).wrapping_add(right) as u32;
            match y < image.rows() && x < image.cols() {
                true => image[(y, x)] as f32,
                false => 0.0,
            }
        };
        let blend = |a: f32, b: f32, share: f32| share.mul_add(b - a, a);
        let top = blend(pixel(0, 0), pixel(0, 1), weight.x);
        let bottom = blend(pixel(1, 0), pixel(1, 1), weight.x);
        turned[(row, col)] = (blend(top, bottom, weight.y) + 0.5) as u8;
    }
}
