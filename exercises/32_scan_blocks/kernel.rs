use cuda_std::{kernel, thread};
use warplab_device::{block, View1, View1Mut};

pub const BLOCK: u32 = 32;

/// Scans each block's values in place, and gives each block's total.
#[kernel]
pub fn scan_blocks(mut values: View1Mut<u32>, mut totals: View1Mut<u32>) {
    let i = thread::block_idx().x * BLOCK + thread::thread_idx().x;
    let sum = block::scan(values.get_or(i, 0));
    if i < values.len() {
        values[i] = sum;
    }
    if thread::thread_idx().x == BLOCK - 1 {
        totals[thread::block_idx().x] = sum;
    }
}

/// Adds to each block's values the scanned total of the block before it.
#[kernel]
pub fn add_earlier(mut values: View1Mut<u32>, scanned_totals: View1<u32>) {
    let block = thread::block_idx().x;
    let i = block * BLOCK + thread::thread_idx().x;
    if block > 0 && i < values.len() {
        values[i] += scanned_totals[block - 1];
    }
}
