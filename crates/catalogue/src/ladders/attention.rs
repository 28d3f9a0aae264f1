//! The rungs, sizes and check of `host::attention`, as two ladders: plain and causal.

use std::thread;

use host::attention::{self, Heads, Inputs, Mask};
use kernels::attention::mma::{attention_causal_mma, attention_mma};
use kernels::attention::online::{attention_causal_online, attention_online};
use kernels::attention::overlapped::{attention_causal_overlapped, attention_overlapped};
use kernels::attention::passes::{attention_causal_passes, attention_passes};
use kernels::attention::persistent::{attention_causal_persistent, attention_persistent};
use kernels::attention::wgmma::{attention_causal_wgmma, attention_wgmma};
use warplab_runtime::{Result, Shape, Stream, bf16};

use super::matmul::sample_step;
use crate::array::Values;
use crate::entry::Entry;
use crate::job::Job;
use crate::operation::{BF16_ROUNDOFF, Baseline, Expected, Operation, UNIT_ROUNDOFF};
use crate::rung::{Blocks, Rung};
use crate::size::count;

pub const RUNGS: &[&dyn Entry] = Attention::<false>::RUNGS;
pub const CAUSAL_RUNGS: &[&dyn Entry] = Attention::<true>::RUNGS;

struct Attention<const CAUSAL: bool>;

impl<const CAUSAL: bool> Attention<CAUSAL> {
    const MASK: Mask = if CAUSAL { Mask::Causal } else { Mask::None };
    const PASSES: &str = Self::MASK
        .choose(attention_passes, attention_causal_passes)
        .name();

    const RUNGS: &[&dyn Entry] = &[
        &Rung::<Self> {
            name: Self::PASSES,
            idea: "three launches, with all the scores in memory",
            block: attention::BLOCK,
            blocks: Blocks::Fixed,
            launch: |job| {
                let size = three(&job.size);
                let shape = job.with_chosen_grid(attention::shape(size));
                let between =
                    (job.scratch).get_or_make(|| attention::score_buffers(&job.device, size))?;
                let inputs = [0, 1, 2].map(|index| &job.inputs[index]);
                attention::launch_passes(
                    &job.stream,
                    shape,
                    Self::MASK,
                    inputs,
                    &mut job.output,
                    between,
                )
            },
        },
        &Rung::<Self> {
            name: Self::MASK
                .choose(attention_online, attention_causal_online)
                .name(),
            idea: "one launch, with an online softmax",
            block: attention::BLOCK_ONLINE,
            blocks: Blocks::Fixed,
            launch: |job| Self::queue(job, attention::shape_online, attention::launch_online),
        },
        &Rung::<Self> {
            name: Self::MASK
                .choose(attention_mma, attention_causal_mma)
                .name(),
            idea: "both products on tensor cores, with the scores in registers",
            block: attention::BLOCK_MMA,
            blocks: Blocks::Fixed,
            launch: |job| Self::queue(job, attention::shape_mma, attention::launch_mma),
        },
        &Rung::<Self> {
            name: Self::MASK
                .choose(attention_wgmma, attention_causal_wgmma)
                .name(),
            idea: "wgmma, with a producer that loads through tensor maps",
            block: attention::BLOCK_WGMMA,
            blocks: Blocks::Fixed,
            launch: |job| Self::queue(job, attention::shape_wgmma, attention::launch_wgmma),
        },
        &Rung::<Self> {
            name: Self::MASK
                .choose(attention_overlapped, attention_causal_overlapped)
                .name(),
            idea: "the softmax runs while the tensor cores do",
            block: attention::BLOCK_WGMMA,
            blocks: Blocks::Fixed,
            launch: |job| Self::queue(job, attention::shape_wgmma, attention::launch_overlapped),
        },
        &Rung::<Self> {
            name: Self::MASK
                .choose(attention_persistent, attention_causal_persistent)
                .name(),
            idea: "a block takes tile after tile, with the queries in registers",
            block: attention::BLOCK_WGMMA,
            blocks: Blocks::Fixed,
            launch: |job| {
                let shape = attention::shape_persistent(&job.device, Self::MASK, three(&job.size));
                Self::queue(job, |_| shape, attention::launch_persistent)
            },
        },
    ];

    fn queue(
        job: &mut Job<Self>,
        shape: impl Fn([usize; 3]) -> Shape,
        launch: fn(&Stream, Shape, Mask, Inputs, &mut Heads) -> Result,
    ) -> Result {
        let shape = job.with_chosen_grid(shape(three(&job.size)));
        let inputs = [0, 1, 2].map(|index| &job.inputs[index]);
        launch(&job.stream, shape, Self::MASK, inputs, &mut job.output)
    }

    /// Checks every `step`-th query, and the last of each head. The other results need only be finite.
    fn expected(size: &[usize], inputs: &[Vec<bf16>], step: usize) -> Expected<bf16> {
        let ([heads, length, dim], len) = (three(size), inputs[0].len());
        let (mut result, mut tolerances) = (vec![0.0; len], vec![f64::INFINITY; len]);
        let key_norms = &Vec::from_iter(inputs[1].chunks(dim.max(1)).map(norm));
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let share = (heads.div_ceil(cores) * length * dim).max(1);
        thread::scope(|scope| {
            let shares = result.chunks_mut(share).zip(tolerances.chunks_mut(share));
            for (index, (result, tolerances)) in shares.enumerate() {
                let rows = result.chunks_mut(dim).zip(tolerances.chunks_mut(dim));
                let rows = (index * share / dim..).zip(rows);
                scope.spawn(move || {
                    for (row, (result, tolerances)) in rows {
                        if row % step == 0 || (row + 1) % length == 0 {
                            Self::expect_row(size, inputs, key_norms, row, result, tolerances);
                        }
                    }
                });
            }
        });
        Expected::rounded(result, move |index| tolerances[index])
    }

    /// `row` counts the queries of all heads.
    fn expect_row(
        size: &[usize],
        inputs: &[Vec<bf16>],
        key_norms: &[f64],
        row: usize,
        result: &mut [f64],
        tolerances: &mut [f64],
    ) {
        let [_, length, dim] = three(size);
        let (head, place) = (row / length, row % length);
        let seen = |input: usize| {
            &inputs[input][head * length * dim..][..Self::MASK.choose(length, place + 1) * dim]
        };
        let (query, keys, values) = (&inputs[0][row * dim..][..dim], seen(1), seen(2));
        let weights = attention::weights(query, keys);
        result.copy_from_slice(&attention::weighted_sum(&weights, values, f64::from));

        // A score rounds `dim` times, and its error is a relative one of a weight and of their sum.
        // An infinite key has no weight, or else makes the result NaN.
        let norms = key_norms[head * length..][..weights.len()].iter().copied();
        let longest_key = norms.filter(|norm| norm.is_finite()).fold(0.0, f64::max);
        let largest_score = norm(query) * longest_key / (dim as f64).sqrt();
        let roundings = 4.0 * ((dim + 4) as f64 * largest_score + weights.len() as f64);
        // A tensor core takes the weights as `bf16`.
        let relative = BF16_ROUNDOFF + roundings * UNIT_ROUNDOFF;
        let allowed = |value: f32| relative * f64::from(value.abs());
        tolerances.copy_from_slice(&attention::weighted_sum(&weights, values, allowed));
    }
}

fn three(size: &[usize]) -> [usize; 3] {
    [size[0], size[1], size[2]]
}

fn norm(values: &[bf16]) -> f64 {
    let squares = values.iter().map(|value| f64::from(value.to_f32()).powi(2));
    squares.sum::<f64>().sqrt()
}

impl<const CAUSAL: bool> Operation for Attention<CAUSAL> {
    type Input = bf16;
    type Output = bf16;

    const NAME: &'static str = Self::MASK.choose("attention", "attention_causal");
    const SIZE: &'static str = "HEADSxLENGTHxDIM";
    const DEFAULT_SIZE: &'static [usize] = &[1, 140, 64];
    const BENCH: &'static [(&'static [usize], Values)] = &[
        (&[64, 4096, 128], Values::Any),
        (&[128, 4096, 64], Values::Any),
    ];
    const BASELINE: Baseline = Baseline::Flash;

    fn input_extents(size: &[usize]) -> Vec<Vec<usize>> {
        vec![size.to_vec(); 3]
    }

    fn output_extents(size: &[usize]) -> Vec<usize> {
        size.to_vec()
    }

    fn size_of(inputs: &[Vec<usize>]) -> Vec<usize> {
        inputs[0].clone()
    }

    /// Those of the two products. A causal mask halves them, as FlashAttention counts.
    fn flops(size: &[usize]) -> u64 {
        (Self::MASK.choose(4.0, 2.0) * count(size) * size[1] as f64) as u64
    }

    fn working_bytes(size: &[usize]) -> f64 {
        // The result and its tolerance in `f64`, and the simulator's larger records of bulk copies.
        (16.0 + 16.0) * count(size)
    }

    fn scratch_words(rung: &str, size: &[usize]) -> f64 {
        match rung == Self::PASSES {
            true => 2.0 * count(&[size[0], size[1], size[1]]),
            false => 0.0,
        }
    }

    fn reference(size: &[usize], inputs: &[Vec<bf16>]) -> Expected<bf16> {
        Self::expected(size, inputs, 1)
    }

    fn sampled_reference(size: &[usize], inputs: &[Vec<bf16>]) -> Expected<bf16> {
        Self::expected(size, inputs, sample_step(Self::flops(size)))
    }
}
