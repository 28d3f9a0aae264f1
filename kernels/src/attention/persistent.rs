//! Each multiprocessor gets one block, which takes tile after tile of queries. A tile's first scores
//! start beside the last sums of the tile before, so the tensor cores never wait for a block to start or end.
//! The queries move to registers, which frees their stage for the next tile's.

use cuda_std::{bf16, kernel, thread};
use warplab_device::tensor::{
    Accumulator, Consumer, FragmentA, Product, TensorMap, TensorMapMut, Tile, Writer, carve,
};
use warplab_device::warpgroup::{self, Turns};
use warplab_device::{unroll, warp};

use super::mma::{MAX_DIM, QUERIES};
use super::running::{Softmax, mask};
use super::wgmma::{
    CONSUMER_REGISTERS, CONSUMER_WARPS, KEYS, PRODUCER_REGISTERS, STAGES, Shared, Weights,
    add_values,
};

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn attention_persistent(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    out: TensorMapMut<bf16, 16>,
) {
    match q.cols() {
        ..=64 => attend::<false, 64, 4>(q, k, v, out),
        _ => attend::<false, MAX_DIM, 8>(q, k, v, out),
    }
}

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn attention_causal_persistent(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    out: TensorMapMut<bf16, 16>,
) {
    match q.cols() {
        ..=64 => attend::<true, 64, 4>(q, k, v, out),
        _ => attend::<true, MAX_DIM, 8>(q, k, v, out),
    }
}

/// `FRAGMENTS` is `DIM / 16`.
#[inline(always)]
fn attend<const CAUSAL: bool, const DIM: u32, const FRAGMENTS: usize>(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    out: TensorMapMut<bf16, 16>,
) {
    assert!(q.cols() <= DIM, "a head has at most 128 columns");
    let (staging, queries, keys, values): Shared<DIM> = carve();
    let (mut for_queries, queries) = queries.start(CONSUMER_WARPS);
    let (mut for_keys, keys) = keys.start(CONSUMER_WARPS);
    let (mut for_values, values) = values.start(CONSUMER_WARPS);
    let (jobs, warp) = (Jobs::<CAUSAL>::of(q.matrices(), q.rows()), warp::index());
    if warp >= CONSUMER_WARPS {
        warpgroup::shrink_registers::<PRODUCER_REGISTERS>();
        if warp == CONSUMER_WARPS && warp::elect() {
            for job in jobs {
                let (q, k, v) = (q.matrix(job.head), k.matrix(job.head), v.matrix(job.head));
                for_queries.acquire().load(q, (job.top, 0));
                for step in (0..job.last_step + 1).rev() {
                    for_keys.acquire().load(k, (step * KEYS, 0));
                    for_values.acquire().load(v, (step * KEYS, 0));
                }
            }
        }
    } else {
        warpgroup::grow_registers::<CONSUMER_REGISTERS>();
        let (size, out) = ((q.rows(), q.cols()), staging.writer(out));
        consume::<CAUSAL, DIM, FRAGMENTS>(jobs, size, queries, [keys, values], out);
    }
}

#[inline(always)]
fn consume<const CAUSAL: bool, const DIM: u32, const FRAGMENTS: usize>(
    mut jobs: Jobs<CAUSAL>,
    (length, dim): (u32, u32),
    mut queries: Consumer<Tile<bf16, QUERIES, DIM>, 1>,
    [mut keys, mut values]: [Consumer<Tile<bf16, KEYS, DIM>, STAGES>; 2],
    mut out: Writer<bf16>,
) {
    let Some(mut job) = jobs.next() else { return };
    let (warp, fresh) = (warp::index() % CONSUMER_WARPS, Softmax::new(dim));
    let mut turns = Turns::new(warp < warpgroup::WARPS);
    let corner = |job: Job| (job.top + 16 * warp, job.last_step * KEYS);

    let mut own: [_; FRAGMENTS] = take_queries(&mut queries, warp);
    let first_keys = keys.wait();
    let mut scores = Product::of(own, first_keys.transposed()).wait::<0>();
    drop(first_keys);
    mask::<CAUSAL, KEYS>(&mut scores, corner(job), length);
    let mut softmax = fresh;
    softmax.weigh(&mut scores);
    let (mut weights, mut weighed): (Weights, _) = (scores.fragments(), values.wait());
    let mut sums = Accumulator::<DIM>::zero();

    // One step of `overlapped`, up to the rescaling. It gives the factors for that.
    macro_rules! step {
        (|$scores:ident| $before_softmax:expr) => {{
            let keys = keys.wait();
            let turn = turns.wait();
            let scores = Product::of(own, keys.transposed());
            let mut running = Product::onto(sums);
            running.add(weights, *weighed);
            drop(turn);
            let mut $scores = scores.wait::<1>();
            drop(keys);
            $before_softmax;
            let shrink = softmax.weigh(&mut $scores);
            let next = values.wait();
            sums = running.wait::<0>();
            weighed = next;
            weights = $scores.fragments();
            shrink
        }};
    }
    loop {
        for _ in 0..job.last_step {
            let shrink = step!(|scores| {});
            sums.scale_rows(shrink);
        }
        let Some(next) = jobs.next() else { break };
        own = take_queries(&mut queries, warp);
        let finished = core::mem::replace(&mut softmax, fresh);
        step!(|scores| if CAUSAL || length % KEYS != 0 {
            mask::<CAUSAL, KEYS>(&mut scores, corner(next), length);
        });
        finished.finish(&mut sums);
        out.choose_matrix(job.head);
        out.store(&sums, (corner(job).0, 0));
        (job, sums) = (next, Accumulator::zero());
    }
    let mut sums = add_values(sums, weights, weighed);
    softmax.finish(&mut sums);
    out.choose_matrix(job.head);
    out.store(&sums, (corner(job).0, 0));
}

/// Waits for the next tile of queries, and gives this warp's 16.
#[inline(always)]
fn take_queries<const DIM: u32, const FRAGMENTS: usize>(
    queries: &mut Consumer<Tile<bf16, QUERIES, DIM>, 1>,
    warp: u32,
) -> [FragmentA<bf16>; FRAGMENTS] {
    let (all, mut own) = (queries.wait(), const { [FragmentA::ZERO; FRAGMENTS] });
    unroll!(for i in 0..FRAGMENTS {
        own[i] = FragmentA::load(*all, (warp, i as u32));
    });
    own
}

/// One tile of queries. Its keys go by from `last_step` down to 0, so only the first need the mask.
#[derive(Clone, Copy)]
struct Job {
    head: u32,
    top: u32,
    last_step: u32,
}

/// How many shares of equal work a head of `tiles` tiles has. Under a causal mask, a share is a late
/// tile together with an early one.
#[inline(always)]
pub const fn shares(tiles: u32, is_causal: bool) -> u32 {
    if is_causal { tiles.div_ceil(2) } else { tiles }
}

/// The tiles of this block's shares.
struct Jobs<const CAUSAL: bool> {
    heads: u32,
    tiles: u32,
    share: u32,
    is_half_done: bool,
}

impl<const CAUSAL: bool> Jobs<CAUSAL> {
    #[inline(always)]
    fn of(heads: u32, length: u32) -> Self {
        const { assert!(KEYS == QUERIES) };
        Self {
            heads,
            tiles: length.div_ceil(QUERIES),
            share: thread::block_idx().x,
            is_half_done: false,
        }
    }
}

impl<const CAUSAL: bool> Iterator for Jobs<CAUSAL> {
    type Item = Job;

    #[inline(always)]
    fn next(&mut self) -> Option<Job> {
        let in_a_head = shares(self.tiles, CAUSAL);
        let (head, early) = (self.share / in_a_head, self.share % in_a_head);
        if head >= self.heads {
            return None;
        }
        let late = self.tiles - 1 - early;
        let tile = if self.is_half_done { early } else { late };
        self.is_half_done = CAUSAL && tile > early;
        if !self.is_half_done {
            self.share += thread::grid_dim().x;
        }
        Some(Job {
            head,
            top: tile * QUERIES,
            last_step: if CAUSAL { tile } else { self.tiles - 1 },
        })
    }
}
