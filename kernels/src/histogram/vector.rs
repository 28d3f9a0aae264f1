//! Sixteen bytes for each load. With one byte each, too few are in flight to keep the memory busy.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, shared, unroll};

use super::BINS;

/// The bytes in one load.
pub const GROUP: u32 = 16;

/// A block has one thread for each bin.
#[kernel]
pub fn histogram_vector(bytes: View1<u8>, mut bins: View1Mut<u32>) {
    let mut own_bins = shared![u32; BINS];
    let t = thread::thread_idx().x;
    own_bins[t] = 0;
    // Nobody may count into a bin before it is cleared.
    thread::sync_threads();
    for_each_own_byte(bytes, |byte| {
        own_bins.atomic(byte as u32).add(1);
    });
    // Nobody may read a bin that others are still counting into.
    thread::sync_threads();
    bins.atomic(t).add(own_bins[t]);
}

/// Strides through the groups of bytes. The thread whose turn comes after the last owns the tail.
#[inline(always)]
pub(super) fn for_each_own_byte(bytes: View1<u8>, mut count: impl FnMut(u8)) {
    let (words, groups) = (bytes.words(), bytes.len() / GROUP);
    let stride = thread::grid_dim().x * thread::block_dim().x;
    let mut group = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let mut next = if group < groups {
        words.load4(4 * group)
    } else {
        [0; 4]
    };
    while group < groups {
        let loaded = next;
        group += stride;
        // The next load is under way while these bytes are counted.
        if group < groups {
            next = words.load4(4 * group);
        }
        unroll!(for i in 0..GROUP as usize {
            count((loaded[i / 4] >> (i % 4 * 8)) as u8);
        });
    }
    if group == groups {
        (GROUP * groups..bytes.len()).for_each(|i| count(bytes[i]));
    }
}
