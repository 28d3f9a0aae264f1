//! Each multiprocessor gets one block, which computes tile after tile. The producer loads the next
//! tile's stages while the consumers store this one, and the order of the tiles suits the L2 cache.

use cuda_std::{bf16, kernel, thread};
use warplab_device::tensor::{Accumulator, TensorMap, carve};
use warplab_device::{View2Mut, warp, warpgroup};

use super::specialized::{
    COLS, CONSUMER_REGISTERS, CONSUMER_WARPS, DEPTH, PRODUCER_REGISTERS, ROWS, Stages, consume,
    produce,
};

/// The rows of `c` in a band of tiles. The blocks that run at one time then cover nearly a square of
/// `c`, which needs the least of `a` and `b` in the cache.
const BAND_ROWS: u32 = 2048;

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn matmul_bf16_persistent(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    mut c: View2Mut<bf16>,
) {
    let (mut producer, mut consumer) = carve::<Stages>().start(CONSUMER_WARPS);
    let tiles = Tiles::<COLS, 1>::of(c.rows(), c.cols());
    let warp = warp::index();
    if warp >= CONSUMER_WARPS {
        warpgroup::shrink_registers::<PRODUCER_REGISTERS>();
        if warp == CONSUMER_WARPS && warp::elect() {
            for corner in tiles {
                produce(&mut producer, a, b, corner);
            }
        }
    } else {
        warpgroup::grow_registers::<CONSUMER_REGISTERS>();
        for (top, left) in tiles {
            let sums: Accumulator<COLS> = consume(&mut consumer, a.cols());
            sums.store(&mut c, (top + 16 * warp, left));
        }
    }
}

/// The corners of this block's tiles. The grid takes tiles down each column of a band, and then the next band.
///
/// `BLOCKS` neighbouring blocks move as one, with their tiles one below the other.
pub(super) struct Tiles<const COLS: u32, const BLOCKS: u32> {
    down: u32,
    across: u32,
    next: u32,
}

impl<const COLS: u32, const BLOCKS: u32> Tiles<COLS, BLOCKS> {
    #[inline(always)]
    pub(super) fn of(m: u32, n: u32) -> Self {
        Self {
            down: m.div_ceil(BLOCKS * ROWS),
            across: n.div_ceil(COLS),
            next: thread::block_idx().x / BLOCKS,
        }
    }
}

impl<const COLS: u32, const BLOCKS: u32> Iterator for Tiles<COLS, BLOCKS> {
    type Item = (u32, u32);

    #[inline(always)]
    fn next(&mut self) -> Option<(u32, u32)> {
        let index = self.next;
        if index >= self.down * self.across {
            return None;
        }
        self.next += thread::grid_dim().x / BLOCKS;

        let full_height = BAND_ROWS / (BLOCKS * ROWS);
        let above = index / (full_height * self.across) * full_height;
        let (in_band, height) = (
            index - above * self.across,
            full_height.min(self.down - above),
        );
        let (row, col) = (above + in_band % height, in_band / height);
        Some((
            (row * BLOCKS + thread::block_idx().x % BLOCKS) * ROWS,
            col * COLS,
        ))
    }
}
