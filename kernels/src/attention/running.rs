//! The online softmax of a warp's 16 queries, a tile of keys at a time.

use core::f32::consts::LOG2_E;

use warplab_device::fast_exp2;
use warplab_device::tensor::{Accumulator, PerRow};

/// A row keeps its old maximum until a weight would be 2 to this power times that maximum's, as in
/// FlashAttention-4. So most steps have nothing to rescale. All weights are that much smaller, so none passes 1.
const SLACK: f32 = 8.0;
/// Past this, scores are 8 or more apart, and the rounding of a scaled maximum soon overflows the weights.
const HUGE: f32 = 1e8;

#[derive(Clone, Copy)]
pub(super) struct Softmax {
    /// Turns a dot product into the exponent of its weight, in base 2.
    scale: f32,
    /// The largest dot product so far, or nearly. It starts finite, so that no difference is infinity less itself.
    max: PerRow,
    /// The weights of this lane's own keys. The lanes of a row add theirs up only at the end.
    total: PerRow,
}

impl Softmax {
    #[inline(always)]
    pub(super) fn new(dim: u32) -> Self {
        Self {
            scale: LOG2_E / (dim as f32).sqrt(),
            max: [f32::MIN; 2],
            total: [0.0; 2],
        }
    }

    /// Turns dot products into weights. Returns the factors that make earlier weights match them.
    #[inline(always)]
    pub(super) fn weigh<const KEYS: u32>(&mut self, scores: &mut Accumulator<KEYS>) -> PerRow {
        let (old, scale) = (self.max, self.scale);
        let top = Accumulator::<KEYS>::across_lanes(scores.fold_rows(old, f32::max), f32::max);
        let grown = |row: usize| {
            let is_near = ((top[row] - old[row]) * scale < SLACK) & (top[row].abs() < HUGE);
            if is_near { old[row] } else { top[row] }
        };
        self.max = [grown(0), grown(1)];
        let factor = |row: usize| fast_exp2((old[row] - self.max[row]) * scale);
        let shrink = [factor(0), factor(1)];

        // One multiply-add gives each exponent. Huge scores go unscaled, which errs less than their own rounding may.
        let line = |max: f32| {
            let slope = if max.abs() < HUGE { scale } else { 1.0 };
            (slope, max.mul_add(-slope, -SLACK))
        };
        scores.map_rows(
            [line(self.max[0]), line(self.max[1])],
            |score, (slope, offset)| fast_exp2(score.mul_add(slope, offset)),
        );
        let earlier = [self.total[0] * shrink[0], self.total[1] * shrink[1]];
        self.total = scores.fold_rows(earlier, |a, b| a + b);
        shrink
    }

    /// Divides the weighted sums by the sum of the weights.
    #[inline(always)]
    pub(super) fn finish<const DIM: u32>(self, sums: &mut Accumulator<DIM>) {
        let total = Accumulator::<DIM>::across_lanes(self.total, |a, b| a + b);
        sums.map_rows([1.0 / total[0], 1.0 / total[1]], |sum, factor| sum * factor);
    }
}

/// Gives a weight of zero to the keys past the end, and if `CAUSAL` to those after their query.
#[inline(always)]
pub(super) fn mask<const CAUSAL: bool, const KEYS: u32>(
    scores: &mut Accumulator<KEYS>,
    (first_query, first_key): (u32, u32),
    length: u32,
) {
    scores.map(|row, col, score| {
        let end = if CAUSAL {
            first_query + row + 1
        } else {
            length
        };
        if first_key + col < end {
            score
        } else {
            f32::NEG_INFINITY
        }
    });
}
