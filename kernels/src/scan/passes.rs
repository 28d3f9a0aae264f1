//! Three launches use the whole GPU: each block adds up its tile, one block scans those totals, and
//! each block scans its tile from the total before it. The values are read twice.
//!
//! Blocks cannot wait for each other at a barrier. The end of a launch is that barrier.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, block};

/// The values that one thread owns, side by side.
pub const ITEMS: u32 = 4;

/// The first pass. `totals` has one element for each block.
#[kernel]
pub fn scan_tile_totals(values: View1<u32>, mut totals: View1Mut<u32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let [.., own_total] = running_sums(values.load4_or(ITEMS * i, 0));
    let total = block::sum(own_total);
    if thread::thread_idx().x == 0 {
        totals[thread::block_idx().x] = total;
    }
}

/// The third pass. `tile_sums` is the scan of the first pass's totals.
#[kernel]
pub fn scan_passes(values: View1<u32>, tile_sums: View1<u32>, mut sums: View1Mut<u32>) {
    let tile = thread::block_idx().x;
    let i = tile * thread::block_dim().x + thread::thread_idx().x;
    let own = running_sums(values.load4_or(ITEMS * i, 0));
    let before_tile = if tile == 0 { 0 } else { tile_sums[tile - 1] };
    let before_thread = block::scan(own[3]).wrapping_sub(own[3]);
    sums.store4_clipped(
        ITEMS * i,
        raised(own, before_tile.wrapping_add(before_thread)),
    );
}

/// The scan of one thread's values.
#[inline(always)]
pub(super) fn running_sums(mut values: [u32; 4]) -> [u32; 4] {
    for i in 1..4 {
        values[i] = values[i].wrapping_add(values[i - 1]);
    }
    values
}

/// Adds `before` to each.
#[inline(always)]
pub(super) fn raised(mut sums: [u32; 4], before: u32) -> [u32; 4] {
    for i in 0..4 {
        sums[i] = sums[i].wrapping_add(before);
    }
    sums
}
