//! Sixteen pixels a thread: three 16-byte loads and one 16-byte store, in place of 64 of one byte.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, unroll};

use super::luma;

/// The pixels that one thread owns.
pub const PIXELS: u32 = 16;

/// Both images are one long row. The thread after the last whole group owns the tail.
#[kernel]
pub fn grayscale_vector(rgb: View1<[u8; 3]>, mut gray: View1Mut<u8>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let groups = gray.len() / PIXELS;
    if i < groups {
        let words = rgb.words();
        let own = words
            .tile(12 * i, 12)
            .expect("`rgb` is shorter than `gray`");
        let loaded = [own.load4(0), own.load4(4), own.load4(8)];
        let byte = |n: usize| (loaded[n / 16][n / 4 % 4] >> (n % 4 * 8)) as u8;
        let mut packed = [0; 4];
        unroll!(for p in 0..PIXELS as usize {
            let pixel = luma(byte(3 * p), byte(3 * p + 1), byte(3 * p + 2));
            packed[p / 4] |= (pixel as u32) << (p % 4 * 8);
        });
        gray.words_mut().store4(4 * i, packed);
    } else if i == groups {
        for j in PIXELS * groups..gray.len() {
            let [red, green, blue] = rgb[j];
            gray[j] = luma(red, green, blue);
        }
    }
}
