//! One launch, which reads each value once. A block holds its tile in registers, publishes the
//! tile's total, and adds up what the tiles before it have published (Merrill and Garland's
//! decoupled look-back).

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut, View2Mut, shared, warp};

use super::passes::{raised, running_sums};

/// The threads in a block.
pub const THREADS: u32 = 256;
/// A warp owns this many rows of the tile. In a row, each lane owns four values.
const ROWS: u32 = 8;
const ROW: u32 = 4 * warp::SIZE;
const WARPS: u32 = THREADS / warp::SIZE;
/// The values in a tile.
pub const TILE: u32 = WARPS * ROWS * ROW;

// A tile's state is zero, or a sum with one of these above it. Flag and sum travel in one atomic
// word, so there is nothing else to order, and relaxed accesses are enough.
const OWN_TOTAL: u64 = 1 << 32;
const TOTAL_FROM_START: u64 = 2 << 32;

/// A state has a 128-byte cache line to itself. Side by side, their readers and writers queue.
pub const STATE_PITCH: u32 = 16;

/// `states` starts as zeros: a row for each block, and a last one that counts the blocks.
#[kernel(max_threads = 256, min_blocks = 4)]
pub fn scan_look_back(values: View1<u32>, mut sums: View1Mut<u32>, mut states: View2Mut<u64>) {
    let mut ticket = shared![u32; 1];
    let mut warp_totals = shared![u32; WARPS];
    let mut before_warp = shared![u32; WARPS];
    let t = thread::thread_idx().x;
    let (warp, lane) = (t / warp::SIZE, t % warp::SIZE);

    // Tiles go to blocks in the order in which they start, so none waits for one that has not.
    if t == 0 {
        ticket[0] = states.atomic((states.rows() - 1, 0)).add(1) as u32;
    }
    // Nobody may read the ticket before it is drawn.
    thread::sync_threads();
    let tile = ticket[0];

    let first = tile * TILE + warp * ROWS * ROW + 4 * lane;
    let span = (ROWS - 1) * ROW + 4;
    let mut own = [[0; 4]; ROWS as usize];
    match values.tile(first, span) {
        Some(whole) => (0..ROWS).for_each(|row| own[row as usize] = whole.load4(row * ROW)),
        None => (0..ROWS).for_each(|row| own[row as usize] = values.load4_or(first + row * ROW, 0)),
    }

    let mut lane_totals = [0; ROWS as usize];
    for row in 0..ROWS as usize {
        own[row] = running_sums(own[row]);
        lane_totals[row] = own[row][3];
    }
    // All rows are scanned in one call, so that their shuffles overlap.
    let through_lane = warp::scan(lane_totals);
    let row_totals = warp::shuffle(through_lane, warp::SIZE - 1);
    let mut warp_total: u32 = 0;
    for row in 0..ROWS as usize {
        let before_lane = through_lane[row].wrapping_sub(lane_totals[row]);
        own[row] = raised(own[row], warp_total.wrapping_add(before_lane));
        warp_total = warp_total.wrapping_add(row_totals[row]);
    }
    if lane == 0 {
        warp_totals[warp] = warp_total;
    }
    // The first warp may not read a total before it is written.
    thread::sync_threads();
    if warp == 0 {
        let total = warp_totals.get_or(lane, 0);
        let through_warp = warp::scan(total);
        let before_tile = look_back(&mut states, tile, warp::shuffle(through_warp, WARPS - 1));
        if lane < WARPS {
            before_warp[lane] = before_tile.wrapping_add(through_warp.wrapping_sub(total));
        }
    }
    // Nobody may read what comes before their warp until the look-back has ended.
    thread::sync_threads();

    let before = before_warp[warp];
    for row in 0..ROWS {
        sums.store4_clipped(first + row * ROW, raised(own[row as usize], before));
    }
}

/// Publishes this tile's `total`, and gives the sum of all tiles before it. One warp calls it.
#[inline(always)]
fn look_back(states: &mut View2Mut<u64>, tile: u32, total: u32) -> u32 {
    let lane = warp::lane();
    if lane == 0 {
        states
            .atomic((tile, 0))
            .store(OWN_TOTAL | total as u64, Relaxed);
    }
    let (mut before, mut unread): (u32, u32) = (0, tile);
    loop {
        // Lane 0 reads the nearest tile. Before the first tile, the total from the start is zero.
        let mut state = if lane < unread { 0 } else { TOTAL_FROM_START };
        while warp::any(state == 0) {
            if state == 0 {
                state = states.atomic((unread - 1 - lane, 0)).load(Relaxed);
            }
        }
        // A total from the start includes everything further back.
        let complete = warp::ballot(state >= TOTAL_FROM_START);
        let counts = lane <= complete.trailing_zeros();
        before = before.wrapping_add(warp::sum(if counts { state as u32 } else { 0 }));
        if complete != 0 {
            break;
        }
        unread -= warp::SIZE;
    }
    if lane == 0 {
        let state = TOTAL_FROM_START | before.wrapping_add(total) as u64;
        states.atomic((tile, 0)).store(state, Relaxed);
    }
    before
}
