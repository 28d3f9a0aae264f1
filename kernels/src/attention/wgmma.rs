//! A producer has the copy engine fetch keys and values, and two warpgroups multiply them with `wgmma`.
//! Each warpgroup still does one thing at a time: the scores, their softmax, and the weighted sums.

use cuda_std::{bf16, kernel, thread};
use warplab_device::tensor::{
    Accumulator, BulkStore, Consumer, FragmentA, Full, Pipeline, Product, TensorMap, TensorMapMut,
    Tile, carve, shared_bytes,
};
use warplab_device::{warp, warpgroup};

use super::mma::{MAX_DIM, QUERIES, first_query};
use super::running::{Softmax, mask};

/// The keys in one step. With a multiple of `QUERIES`, only a block's last tile of keys needs the mask.
pub(super) const KEYS: u32 = 128;
/// The tiles of keys, and of values, in shared memory at a time.
pub(super) const STAGES: u32 = 2;
pub(super) const CONSUMER_WARPS: u32 = QUERIES / 16;
/// The threads in a block.
pub const THREADS: u32 = CONSUMER_WARPS * warp::SIZE + warpgroup::SIZE;
pub(super) const PRODUCER_REGISTERS: u32 = 24;
pub(super) const CONSUMER_REGISTERS: u32 = 240;

/// A warp's weights for one step, as the left factor of a product.
pub(super) type Weights = [FragmentA<bf16>; KEYS as usize / 16];

/// Keys and values have a pipeline each, so that a tile of keys is released as soon as it is scored.
pub(super) type Shared<const DIM: u32> = (
    BulkStore<bf16, CONSUMER_WARPS>,
    Pipeline<Tile<bf16, QUERIES, DIM>, 1>,
    Pipeline<Tile<bf16, KEYS, DIM>, STAGES>,
    Pipeline<Tile<bf16, KEYS, DIM>, STAGES>,
);
/// A block's dynamic shared memory.
pub const SHARED_BYTES: u32 = shared_bytes::<Shared<MAX_DIM>>();

/// The tiles of queries are along x, and the heads along y.
#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn attention_wgmma(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    out: TensorMapMut<bf16, 16>,
) {
    attend::<false, InOrder>(q, k, v, out);
}

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn attention_causal_wgmma(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    out: TensorMapMut<bf16, 16>,
) {
    attend::<true, InOrder>(q, k, v, out);
}

/// What a consuming warpgroup has, once it has weighed its first tile of keys.
pub(super) struct Work<const DIM: u32> {
    pub queries: Tile<bf16, 64, DIM>,
    pub keys: Consumer<Tile<bf16, KEYS, DIM>, STAGES>,
    pub values: Consumer<Tile<bf16, KEYS, DIM>, STAGES>,
    pub softmax: Softmax,
    /// The next two factors to add to `sums`.
    pub weights: Weights,
    pub next_values: Full<Tile<bf16, KEYS, DIM>>,
    pub sums: Accumulator<DIM>,
    pub steps_left: u32,
}

/// How a warpgroup goes through the other tiles of keys. The next rung changes only this.
pub(super) trait MainLoop {
    fn run<const DIM: u32>(work: Work<DIM>) -> Work<DIM>;
}

struct InOrder;

impl MainLoop for InOrder {
    #[inline(always)]
    fn run<const DIM: u32>(mut work: Work<DIM>) -> Work<DIM> {
        for _ in 0..work.steps_left {
            work.sums = add_values(work.sums, work.weights, work.next_values);
            let mut scores = score(work.queries, &mut work.keys);
            work.sums.scale_rows(work.softmax.weigh(&mut scores));
            (work.weights, work.next_values) = (scores.fragments(), work.values.wait());
        }
        work
    }
}

#[inline(always)]
pub(super) fn add_values<const DIM: u32>(
    sums: Accumulator<DIM>,
    weights: Weights,
    values: Full<Tile<bf16, KEYS, DIM>>,
) -> Accumulator<DIM> {
    let mut sums = Product::onto(sums);
    sums.add(weights, *values);
    sums.wait::<0>()
}

#[inline(always)]
fn score<const DIM: u32>(
    queries: Tile<bf16, 64, DIM>,
    keys: &mut Consumer<Tile<bf16, KEYS, DIM>, STAGES>,
) -> Accumulator<KEYS> {
    let keys = keys.wait();
    Product::of(queries, keys.transposed()).wait::<0>()
}

#[inline(always)]
pub(super) fn attend<const CAUSAL: bool, L: MainLoop>(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    out: TensorMapMut<bf16, 16>,
) {
    match q.cols() {
        ..=64 => attend_with_width::<CAUSAL, L, 64>(q, k, v, out),
        _ => attend_with_width::<CAUSAL, L, MAX_DIM>(q, k, v, out),
    }
}

/// The keys go by from last to first. So the one tile that needs the mask comes before the main loop.
#[inline(always)]
fn attend_with_width<const CAUSAL: bool, L: MainLoop, const DIM: u32>(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    mut out: TensorMapMut<bf16, 16>,
) {
    const { assert!(KEYS % QUERIES == 0) };
    assert!(q.cols() <= DIM, "a head has at most 128 columns");
    let (head, top, length) = (thread::block_idx().y, first_query(), q.rows());
    let last_step = if CAUSAL { top } else { length - 1 } / KEYS;

    let (staging, queries, keys, values): Shared<DIM> = carve();
    let (mut for_queries, mut queries) = queries.start(CONSUMER_WARPS);
    let (mut for_keys, mut keys) = keys.start(CONSUMER_WARPS);
    let (mut for_values, mut values) = values.start(CONSUMER_WARPS);
    let warp = warp::index();
    if warp >= CONSUMER_WARPS {
        warpgroup::shrink_registers::<PRODUCER_REGISTERS>();
        if warp == CONSUMER_WARPS && warp::elect() {
            let (k, v) = (k.matrix(head), v.matrix(head));
            for_queries.acquire().load(q.matrix(head), (top, 0));
            // The keys stay one step ahead of the values, as the consumers use them.
            for_keys.acquire().load(k, (last_step * KEYS, 0));
            for step in (0..last_step).rev() {
                for_keys.acquire().load(k, (step * KEYS, 0));
                for_values.acquire().load(v, ((step + 1) * KEYS, 0));
            }
            for_values.acquire().load(v, (0, 0));
        }
    } else {
        warpgroup::grow_registers::<CONSUMER_REGISTERS>();
        let all_queries = queries.wait();
        let (queries, top) = (all_queries.rows(warp / warpgroup::WARPS), top + 16 * warp);

        let (mut softmax, mut scores) = (Softmax::new(q.cols()), score(queries, &mut keys));
        mask::<CAUSAL, KEYS>(&mut scores, (top, last_step * KEYS), length);
        softmax.weigh(&mut scores);
        let work = L::run(Work {
            weights: scores.fragments(),
            next_values: values.wait(),
            queries,
            keys,
            values,
            softmax,
            sums: Accumulator::zero(),
            steps_left: last_step,
        });
        let mut sums = add_values(work.sums, work.weights, work.next_values);

        work.softmax.finish(&mut sums);
        staging.writer(out.matrix_mut(head)).store(&sums, (top, 0));
    }
}
