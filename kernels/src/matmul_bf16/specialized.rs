//! The warps split the work: one produces stages and never multiplies, and the others consume them
//! and never load. Each waits only for the stage that it needs, and never for the whole block.

use cuda_std::{bf16, kernel, thread};
use warplab_device::tensor::{
    Accumulator, Consumer, Pipeline, Producer, Product, TensorMap, Tile, carve, shared_bytes,
    wait_for_products,
};
use warplab_device::{View2Mut, warp, warpgroup};

/// The rows of a block's tile of `c`: 64 for each consuming warpgroup.
pub const ROWS: u32 = 128;
/// Its columns. The widest product reads the least shared memory for each sum.
pub const COLS: u32 = 256;
/// The columns of `a`, and rows of `b`, in one stage.
pub(super) const DEPTH: u32 = 64;
/// Four stages take 192 KiB.
pub(super) const STAGES: u32 = 4;

/// The consumers are the first warps of the block, and the producer is the next.
pub(super) const CONSUMER_WARPS: u32 = ROWS / 16;
/// The threads in a block. The producer's other three warps only give up their registers.
pub const THREADS: u32 = CONSUMER_WARPS * warp::SIZE + warpgroup::SIZE;
/// With these, the three warpgroups share a multiprocessor's 65,536 registers.
pub(super) const PRODUCER_REGISTERS: u32 = 40;
pub(super) const CONSUMER_REGISTERS: u32 = 232;

pub(super) type Stage<const COLS: u32> = (Tile<bf16, ROWS, DEPTH>, Tile<bf16, DEPTH, COLS>);
pub(super) type Stages = Pipeline<Stage<COLS>, STAGES>;
/// A block's dynamic shared memory.
pub const SHARED_BYTES: u32 = shared_bytes::<Stages>();

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn matmul_bf16_specialized(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    mut c: View2Mut<bf16>,
) {
    let (top, left) = (thread::block_idx().y * ROWS, thread::block_idx().x * COLS);
    let (mut producer, mut consumer) = carve::<Stages>().start(CONSUMER_WARPS);
    let warp = warp::index();
    if warp >= CONSUMER_WARPS {
        warpgroup::shrink_registers::<PRODUCER_REGISTERS>();
        if warp == CONSUMER_WARPS && warp::elect() {
            produce(&mut producer, a, b, (top, left));
        }
    } else {
        warpgroup::grow_registers::<CONSUMER_REGISTERS>();
        let sums: Accumulator<COLS> = consume(&mut consumer, a.cols());
        sums.store(&mut c, (top + 16 * warp, left));
    }
}

/// Loads all the stages of one tile of `c`, as far ahead of the consumers as the pipeline is long.
#[inline(always)]
pub(super) fn produce<const COLS: u32, const STAGES: u32, const BLOCKS: u32>(
    stages: &mut Producer<Stage<COLS>, STAGES, BLOCKS>,
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    (top, left): (u32, u32),
) {
    for step in 0..a.cols().div_ceil(DEPTH) {
        let (for_a, for_b) = stages.acquire();
        for_a.load(a, (top, step * DEPTH));
        // In a cluster of one block, this is a plain load.
        for_b.multicast(b, (step * DEPTH, left));
    }
}

/// Multiplies all the stages of one tile of `c`, and gives this warp's 16 rows of its first `N` columns.
#[inline(always)]
pub(super) fn consume<const N: u32, const COLS: u32, const STAGES: u32, const BLOCKS: u32>(
    stages: &mut Consumer<Stage<COLS>, STAGES, BLOCKS>,
    k: u32,
) -> Accumulator<N> {
    let group = warpgroup::index() % (ROWS / 64);
    let mut stage = stages.wait();
    let mut sums = Product::of(stage.0.rows::<64>(group), stage.1.cols::<N>(0));
    for _ in 1..k.div_ceil(DEPTH) {
        let next = stages.wait();
        sums.add(next.0.rows::<64>(group), next.1.cols::<N>(0));
        // The tensor cores go straight on to the new product, and the one before is done with its stage.
        wait_for_products::<1>();
        drop(stage);
        stage = next;
    }
    sums.wait::<0>()
}
