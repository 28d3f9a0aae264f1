//! The softmax runs while the tensor cores do, as in FlashAttention-3. A warpgroup starts this step's
//! scores and the last step's weighted sums together, and weighs the scores as soon as they are there.
//! The two warpgroups also take turns to start products, so that one's softmax meets the other's products.

use cuda_std::{bf16, kernel};
use warplab_device::tensor::{Product, TensorMap, TensorMapMut};
use warplab_device::warpgroup::{self, Turns};

use super::mma::QUERIES;
use super::wgmma::{KEYS, MainLoop, Work, attend};

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn attention_overlapped(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    out: TensorMapMut<bf16, 16>,
) {
    attend::<false, Overlapped>(q, k, v, out);
}

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn attention_causal_overlapped(
    q: TensorMap<bf16, QUERIES>,
    k: TensorMap<bf16, KEYS>,
    v: TensorMap<bf16, KEYS>,
    out: TensorMapMut<bf16, 16>,
) {
    attend::<true, Overlapped>(q, k, v, out);
}

struct Overlapped;

impl MainLoop for Overlapped {
    #[inline(always)]
    fn run<const DIM: u32>(mut work: Work<DIM>) -> Work<DIM> {
        let mut turns = Turns::new(warpgroup::index() == 0);
        for _ in 0..work.steps_left {
            let keys = work.keys.wait();
            let turn = turns.wait();
            let scores = Product::of(work.queries, keys.transposed());
            let mut sums = Product::onto(work.sums);
            sums.add(work.weights, *work.next_values);
            drop(turn);

            // Products end in the order in which they started, so this leaves only `sums` running.
            let mut scores = scores.wait::<1>();
            drop(keys);
            let shrink = work.softmax.weigh(&mut scores);
            // This wait is a loop, and so also keeps ptxas from moving the next one above the softmax.
            let values = work.values.wait();

            work.sums = sums.wait::<0>();
            work.next_values = values;
            work.sums.scale_rows(shrink);
            work.weights = scores.fragments();
        }
        work
    }
}
