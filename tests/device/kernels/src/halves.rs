//! `f16` and `bf16` with the card's own instructions.

use cuda_std::{bf16, f16, kernel, thread};
use warplab_device::{Half, Pair, View1, View1Mut, warp};

#[kernel(compute = 80, instances = [<f16>, <bf16>])]
pub fn round_trip<T: Half>(values: View1<f32>, mut narrow: View1Mut<T>, mut wide: View1Mut<f32>) {
    let t = thread::index();
    let rounded = T::narrow(values[t]);
    (narrow[t], wide[t]) = (rounded, rounded.widen());
}

/// With the `half` crate's own methods and operators.
#[kernel]
pub fn square_less_one(values: View1<f32>, mut results: View1Mut<f32>) {
    let t = thread::thread_idx().x;
    let rounded = f16::from_f32(values[t]);
    let result = (rounded * rounded - f16::ONE).to_f32();
    results[t] = result;
}

/// Each pair's sum, difference, product, `a * b + a`, and the sum of `a` over the warp.
#[kernel(compute = 80, instances = [<f16>, <bf16>])]
pub fn pair_arithmetic<T: Half>(a: View1<T>, b: View1<T>, mut out: View1Mut<[Pair<T>; 5]>) {
    let t = thread::index();
    let (a, b) = (a.pairs()[t], b.pairs()[t]);
    out[t] = [a + b, a - b, a * b, a.mul_add(b, a), warp::sum(a)];
}

/// Each thread adds 1 to element 0, and 2 and 3 to elements 2 and 3.
#[kernel(compute = 90)]
pub fn half_atomics(mut halves: View1Mut<f16>, mut brains: View1Mut<bf16>) {
    halves.atomic(0).add(f16::ONE);
    brains.atomic(0).add(bf16::ONE);
    halves.pairs_mut().atomic(1).add(Pair::narrow([2.0, 3.0]));
    brains.pairs_mut().atomic(1).add(Pair::narrow([2.0, 3.0]));
}
