//! The sums leave through shared memory and the copy engine, in whole 128-byte lines. A consumer
//! starts its next tile while they are on their way.

use cuda_std::{bf16, kernel};
use warplab_device::tensor::{
    Accumulator, BulkStore, Pipeline, TensorMap, TensorMapMut, carve, shared_bytes,
};
use warplab_device::{warp, warpgroup};

use super::persistent::Tiles;
use super::specialized::{
    COLS, CONSUMER_REGISTERS, CONSUMER_WARPS, DEPTH, PRODUCER_REGISTERS, ROWS, STAGES, Stage,
    consume, produce,
};

pub(super) type Shared<const COLS: u32, const STAGES: u32, const BLOCKS: u32> = (
    BulkStore<bf16, CONSUMER_WARPS>,
    Pipeline<Stage<COLS>, STAGES, BLOCKS>,
);
/// A block's dynamic shared memory: 225 KiB of the 227 that an H100 allows.
pub const SHARED_BYTES: u32 = shared_bytes::<Shared<COLS, STAGES, 1>>();

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn matmul_bf16_bulk_store(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    c: TensorMapMut<bf16, 16>,
) {
    multiply::<COLS, STAGES, 1>(a, b, c);
}

#[inline(always)]
pub(super) fn multiply<const COLS: u32, const STAGES: u32, const BLOCKS: u32>(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    c: TensorMapMut<bf16, 16>,
) {
    let (staging, stages): Shared<COLS, STAGES, BLOCKS> = carve();
    let (mut producer, mut consumer) = stages.start(CONSUMER_WARPS);
    let tiles = Tiles::<COLS, BLOCKS>::of(c.rows(), c.cols());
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
        let mut c = staging.writer(c);
        for (top, left) in tiles {
            let sums: Accumulator<COLS> = consume(&mut consumer, a.cols());
            c.store(&sums, (top + 16 * warp, left));
        }
    }
}
