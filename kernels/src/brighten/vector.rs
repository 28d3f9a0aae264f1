//! Sixteen pixels a thread, in one load and one store. With one byte each, too few bytes are in
//! flight to keep the memory busy.

use cuda_std::{kernel, thread};
use warplab_device::View1Mut;

/// The pixels that one thread owns.
pub const PIXELS: u32 = 16;

/// A pixel needs no neighbour, so the image is one long row, and its width does not matter.
#[kernel]
pub fn brighten_vector(mut image: View1Mut<u8>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let groups = image.len() / PIXELS;
    if i < groups {
        let mut words = image.words_mut();
        let [a, b, c, d] = words.load4(4 * i);
        words.store4(4 * i, [double(a), double(b), double(c), double(d)]);
    } else if i == groups {
        for j in PIXELS * groups..image.len() {
            image[j] = image[j].saturating_add(image[j]);
        }
    }
}

/// Doubles four pixels at once. One whose top bit is set becomes white.
#[inline(always)]
fn double(pixels: u32) -> u32 {
    let top_bits = (pixels >> 7) & 0x0101_0101;
    ((pixels & 0x7f7f_7f7f) << 1) | (top_bits * 255)
}
