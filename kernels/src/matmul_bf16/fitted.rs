//! Narrower tiles, where wide ones would waste work: at the right edge of `c`, or throughout a product
//! whose wide tiles would leave multiprocessors idle. `host::matmul_bf16` chooses among these four.

use cuda_std::{bf16, kernel, thread};
use warplab_device::tensor::{Accumulator, TensorMap, TensorMapMut, carve, shared_bytes};
use warplab_device::{cluster, warp, warpgroup};

use super::bulk_store::{Shared, multiply};
use super::clusters::BLOCKS;
use super::deferred::consume_all;
use super::persistent::Tiles;
use super::specialized::{
    COLS, CONSUMER_REGISTERS, CONSUMER_WARPS, DEPTH, PRODUCER_REGISTERS, ROWS, STAGES, consume,
    produce,
};

/// The columns of a medium tile.
pub const MEDIUM_COLS: u32 = COLS / 2;

/// Of `n` columns, those that get wide tiles. The rest, if any, fit a medium tile.
#[inline(always)]
pub const fn wide_cols(n: u32) -> u32 {
    match n % COLS {
        rest @ ..=MEDIUM_COLS => n - rest,
        _ => n,
    }
}

/// Wide tiles, and then medium ones for the edge.
#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn matmul_bf16_fitted(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    c: TensorMapMut<bf16, 16>,
) {
    let (staging, stages): Shared<COLS, STAGES, BLOCKS> = carve();
    let (mut producer, mut consumer) = stages.start(CONSUMER_WARPS);
    let (m, n, warp) = (c.rows(), c.cols(), warp::index());
    let (tiles, edge) = (Tiles::<COLS, BLOCKS>::of(m, wide_cols(n)), edge_tiles(m, n));
    if warp >= CONSUMER_WARPS {
        warpgroup::shrink_registers::<PRODUCER_REGISTERS>();
        if warp == CONSUMER_WARPS && warp::elect() {
            for corner in tiles {
                produce(&mut producer, a, b, corner);
            }
            for corner in edge {
                produce(&mut producer, a, b, corner);
            }
        }
    } else {
        warpgroup::grow_registers::<CONSUMER_REGISTERS>();
        let mut c = staging.writer(c);
        consume_all(&mut consumer, a.cols(), tiles, &mut c);
        for (top, left) in edge {
            let sums: Accumulator<MEDIUM_COLS> = consume(&mut consumer, a.cols());
            c.store(&sums, (top + 16 * warp, left));
        }
    }
    cluster::sync();
}

/// The corners of this block's tiles at the edge. Each cluster that has no wide tile in the last round
/// takes two of them in that time, and then all clusters share the rest.
#[inline(always)]
fn edge_tiles(m: u32, n: u32) -> impl Iterator<Item = (u32, u32)> {
    let (down, left) = (m.div_ceil(BLOCKS * ROWS), wide_cols(n));
    let (clusters, block) = (thread::grid_dim().x / BLOCKS, thread::block_idx().x);
    let wide = down * left.div_ceil(COLS);
    let idle = wide.next_multiple_of(clusters) - wide;
    // The idle clusters are the last of the grid.
    let place = clusters - 1 - block / BLOCKS;
    let mut next = place + if place < idle { 0 } else { 2 * idle };
    core::iter::from_fn(move || {
        let row = next;
        next += if row < 2 * idle { idle } else { clusters };
        (left < n && row < down).then_some(((row * BLOCKS + block % BLOCKS) * ROWS, left))
    })
}

/// The columns of a tile of three panels, which a cluster cannot share evenly.
pub const THREE_QUARTER_COLS: u32 = 192;
/// A block's dynamic shared memory.
pub const THREE_QUARTER_SHARED_BYTES: u32 = shared_bytes::<Shared<THREE_QUARTER_COLS, STAGES, 1>>();

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn matmul_bf16_fitted_three_quarter(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    c: TensorMapMut<bf16, 16>,
) {
    multiply::<THREE_QUARTER_COLS, STAGES, 1>(a, b, c);
}

/// A narrower stage is smaller, so more of them fit.
const MEDIUM_STAGES: u32 = 6;
/// A block's dynamic shared memory.
pub const MEDIUM_SHARED_BYTES: u32 = shared_bytes::<Shared<MEDIUM_COLS, MEDIUM_STAGES, BLOCKS>>();

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn matmul_bf16_fitted_medium(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    c: TensorMapMut<bf16, 16>,
) {
    multiply::<MEDIUM_COLS, MEDIUM_STAGES, BLOCKS>(a, b, c);
    cluster::sync();
}

/// The columns of the narrowest tile. That is one panel, which a cluster cannot share.
pub const NARROW_COLS: u32 = 64;
const NARROW_STAGES: u32 = 8;
/// A block's dynamic shared memory.
pub const NARROW_SHARED_BYTES: u32 = shared_bytes::<Shared<NARROW_COLS, NARROW_STAGES, 1>>();

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn matmul_bf16_fitted_narrow(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    c: TensorMapMut<bf16, 16>,
) {
    multiply::<NARROW_COLS, NARROW_STAGES, 1>(a, b, c);
}
