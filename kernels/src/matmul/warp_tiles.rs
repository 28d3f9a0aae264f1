//! Between the block's tile and the thread's comes the warp's. Its lanes stand 4 x 8, not 2 x 16, so
//! a warp reads 12 distinct fours from shared memory where it read 18. That alone gains nothing on
//! an H100, but the next rung builds its larger thread tiles on it.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, shared, unroll};

use super::float4::{DEPTH, PADDING, load_tiles, store_sums};
use super::registers::{THREADS, TILE};

/// From one run of a thread's rows to the next: four lanes' runs.
const ROW_GAP: u32 = 16;
/// From one run of a thread's columns to the next: eight lanes' runs.
const COL_GAP: u32 = 32;

/// The values of k that a thread reads through one checked view.
pub(super) const CHUNK: u32 = 8;

/// The block's loop is that of the kernel before.
#[kernel(max_threads = 256, min_blocks = 2)]
pub fn matmul_warp_tiles(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let mut tile_a = shared![f32; DEPTH, TILE + PADDING];
    let mut tile_b = shared![f32; DEPTH, TILE];
    let mut own = ThreadTile::<2, THREADS>::new();
    for step in 0..a.cols().div_ceil(DEPTH) {
        load_tiles(a, b, step, &mut tile_a, &mut tile_b);
        // Nobody may read a cell before its owner has written it.
        thread::sync_threads();
        unroll!(for k in 0..DEPTH {
            own.add_products(own.load(*tile_a, *tile_b, k / CHUNK, k % CHUNK));
        });
        // Nobody may overwrite a cell that another thread is still reading.
        thread::sync_threads();
    }
    own.store(&mut c);
}

/// A thread's elements of `c`: `RUNS` runs of four rows, by two runs of four columns. The block's
/// warps stand two abreast.
pub(super) struct ThreadTile<const RUNS: usize, const THREADS: u32> {
    /// Its first row and column within the block's tile.
    row: u32,
    col: u32,
    sums: [[[f32; 8]; 4]; RUNS],
}

/// What one value of k adds to a thread's tile: a piece of a column of `a`, and of a row of `b`.
pub(super) type Factors<const RUNS: usize> = ([[f32; 4]; RUNS], [[f32; 4]; 2]);

impl<const RUNS: usize, const THREADS: u32> ThreadTile<RUNS, THREADS> {
    /// The rows of the block's tile. It has `TILE` columns.
    pub const BLOCK_ROWS: u32 = THREADS / 64 * Self::WARP_ROWS;
    const WARP_ROWS: u32 = RUNS as u32 * ROW_GAP;

    #[inline(always)]
    pub fn new() -> Self {
        let t = thread::thread_idx().x % THREADS;
        let (warp, lane) = (t / 32, t % 32);
        // Neighbouring lanes share a row or a column, which halves the cost of a 16-byte load.
        let (lane_row, lane_col) = (lane / 16 * 2 + lane % 2, lane / 2 % 8);
        Self {
            row: warp / 2 * Self::WARP_ROWS + 4 * lane_row,
            col: warp % 2 * (TILE / 2) + 4 * lane_col,
            sums: [[[0.0; 8]; 4]; RUNS],
        }
    }

    /// `tile_a` is transposed, so both tiles are read at row `chunk * CHUNK + k`.
    #[inline(always)]
    pub fn load(
        &self,
        tile_a: View2<f32>,
        tile_b: View2<f32>,
        chunk: u32,
        k: u32,
    ) -> Factors<RUNS> {
        let own_a = tile_a.tile(
            (chunk * CHUNK, self.row),
            CHUNK,
            Self::WARP_ROWS - ROW_GAP + 4,
        );
        let own_b = tile_b.tile((chunk * CHUNK, self.col), CHUNK, COL_GAP + 4);
        let (own_a, own_b) = (own_a.unwrap(), own_b.unwrap());
        let mut from_a = [[0.0; 4]; RUNS];
        for run in 0..RUNS {
            from_a[run] = own_a.load4((k, run as u32 * ROW_GAP));
        }
        (from_a, [own_b.load4((k, 0)), own_b.load4((k, COL_GAP))])
    }

    #[inline(always)]
    pub fn add_products(&mut self, (from_a, from_b): Factors<RUNS>) {
        unroll!(for i in 0..4 * RUNS {
            unroll!(for j in 0..8usize {
                // Back and forth, so that each product shares a factor with the one before.
                let j = if i % 2 == 0 { j } else { 7 - j };
                // The order of the columns decides which registers ptxas takes. This one was the fastest.
                let j = j ^ 5;
                let sum = &mut self.sums[i / 4][i % 4][j];
                // `+=` gives the same instruction, but in registers whose banks conflict more often.
                *sum = from_a[i / 4][i % 4].mul_add(from_b[j / 4][j % 4], *sum);
            });
        });
    }

    #[inline(always)]
    pub fn store(&self, c: &mut View2Mut<f32>) {
        let top = thread::block_idx().y * Self::BLOCK_ROWS + self.row;
        let left = thread::block_idx().x * TILE + self.col;
        store_sums(c, (top, left), (ROW_GAP, COL_GAP), &self.sums);
    }
}
