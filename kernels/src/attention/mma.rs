//! Both products run on tensor cores, as in FlashAttention-2. A warp owns 16 queries. Its scores never
//! leave its registers, since an accumulator's layout is also that of the next product's left factor.

use cuda_std::{bf16, kernel, thread};
use warplab_device::tensor::{Accumulator, FragmentA, FragmentB, Ring, Tile, carve, shared_bytes};
use warplab_device::{View2, View3, View3Mut, copy, unroll, warp};

use super::running::{Softmax, mask};

/// The queries of a block.
pub const QUERIES: u32 = 128;
/// The threads in a block.
pub const THREADS: u32 = QUERIES / 16 * warp::SIZE;
/// The widest head. A narrower one is filled up with zeros, to 64 or 128 columns.
pub const MAX_DIM: u32 = 128;
/// The keys in one step.
const KEYS: u32 = 64;

/// One step's keys and values.
type Stage<const DIM: u32> = (Tile<bf16, KEYS, DIM>, Tile<bf16, KEYS, DIM>);
/// The queries, and two stages.
type Shared<const DIM: u32> = (Tile<bf16, QUERIES, DIM>, Ring<Stage<DIM>, 2>);

/// A block's dynamic shared memory.
pub const fn shared_bytes_for(dim: usize) -> u32 {
    match dim {
        ..=64 => shared_bytes::<Shared<64>>(),
        _ => shared_bytes::<Shared<MAX_DIM>>(),
    }
}

/// The tiles of queries are along x, and the heads along y.
#[kernel(max_threads = 256, compute = 80)]
pub fn attention_mma(q: View3<bf16>, k: View3<bf16>, v: View3<bf16>, out: View3Mut<bf16>) {
    match q.extents()[2] {
        ..=64 => attend::<false, 64>(q, k, v, out),
        _ => attend::<false, MAX_DIM>(q, k, v, out),
    }
}

#[kernel(max_threads = 256, compute = 80)]
pub fn attention_causal_mma(q: View3<bf16>, k: View3<bf16>, v: View3<bf16>, out: View3Mut<bf16>) {
    match q.extents()[2] {
        ..=64 => attend::<true, 64>(q, k, v, out),
        _ => attend::<true, MAX_DIM>(q, k, v, out),
    }
}

#[inline(always)]
fn attend<const CAUSAL: bool, const DIM: u32>(
    q: View3<bf16>,
    k: View3<bf16>,
    v: View3<bf16>,
    mut out: View3Mut<bf16>,
) {
    let [heads, length, dim] = q.extents();
    assert!(dim <= DIM, "a head has at most 128 columns");
    let (head, top) = (thread::block_idx().y, first_query());
    if head >= heads || top >= length {
        return;
    }
    let (queries, stages): Shared<DIM> = carve();
    queries.start_fill::<THREADS>(q.matrix(head), (top, 0));
    let (own_queries, own_top) = (queries.rows::<16>(warp::index()), top + 16 * warp::index());
    let steps = if CAUSAL {
        length.min(top + QUERIES)
    } else {
        length
    }
    .div_ceil(KEYS);

    let (mut softmax, mut sums) = (Softmax::new(dim), Accumulator::<DIM>::zero());
    let (k, v) = (k.matrix(head), v.matrix(head));
    start_copies(stages.get(0), k, v, 0);
    for step in 0..steps {
        let ((keys, values), first_key) = (stages.get(step), step * KEYS);
        copy::wait::<0>();
        // This step's stage is now whole, and nobody reads the other, which can be refilled.
        thread::sync_threads();
        if step + 1 < steps {
            start_copies(stages.get(step + 1), k, v, first_key + KEYS);
        }

        let mut scores = Accumulator::<KEYS>::zero();
        unroll!(for i in 0..DIM / 16 {
            let from_q = FragmentA::load(own_queries, (0, i));
            unroll!(for j in 0..KEYS / 16 {
                scores.add_product(j, from_q, FragmentB::load(keys.transposed(), (i, j)));
            });
        });
        if first_key + KEYS > if CAUSAL { own_top } else { length } {
            mask::<CAUSAL, KEYS>(&mut scores, (own_top, first_key), length);
        }
        sums.scale_rows(softmax.weigh(&mut scores));
        unroll!(for i in 0..KEYS / 16 {
            let weights = scores.fragment(i);
            unroll!(for j in 0..DIM / 16 {
                sums.add_product(j, weights, FragmentB::load(values, (i, j)));
            });
        });
    }
    softmax.finish(&mut sums);
    sums.store(&mut out.matrix_mut(head), (own_top, 0));
}

#[inline(always)]
fn start_copies<const DIM: u32>(to: Stage<DIM>, k: View2<bf16>, v: View2<bf16>, first_key: u32) {
    to.0.start_fill::<THREADS>(k, (first_key, 0));
    to.1.start_fill::<THREADS>(v, (first_key, 0));
    copy::commit();
}

/// The first blocks take the last queries. Those see the most keys if the mask is causal, so the
/// short blocks come last, and fill the gaps.
#[inline(always)]
pub(super) fn first_query() -> u32 {
    (thread::grid_dim().x - 1 - thread::block_idx().x) * QUERIES
}
