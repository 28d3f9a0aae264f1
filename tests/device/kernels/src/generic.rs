//! Kernels that are generic over types and sizes.

use cuda_std::{bf16, f16, kernel, thread};
use warplab_device::{Float, View1, View1Mut, block, shared, unroll};

/// A block of `TILE` threads scales its values, and writes them in reverse. `totals` gets their sum.
#[kernel(max_threads = 64, instances = [<f32, 8>, <f32, 64>, <f64, 8>, <f16, 64>, <bf16, 8>])]
pub fn scale<T: Float, const TILE: u32>(
    values: View1<T>,
    factor: T,
    mut out: View1Mut<T>,
    mut totals: View1Mut<T>,
) {
    let mut tile = shared![T; 2, TILE + 1];
    let (t, i) = (thread::thread_idx().x, thread::index_1d());
    tile[(1, t)] = values[i] * factor;
    thread::sync_threads();
    out[i] = tile[(1, TILE - 1 - t)];
    let total = block::sum(out[i]);
    if t == 0 {
        totals[thread::block_idx().x] = total;
    }
}

/// A length that is written once, for an array, a shared array, a loop and an instance.
pub const TAPS: usize = 5;

/// `out[t]` is the sum of `(i + 1) * values[(t + i) % N]`, in a block of `N` threads.
#[kernel(instances = [<TAPS>, <100>])]
pub fn weigh<const N: usize>(values: View1<u32>, mut out: View1Mut<u32>) {
    let mut staged = shared![u32; N];
    let t = thread::thread_idx().x;
    staged[t] = values[t];
    thread::sync_threads();
    let mut own = [0; N];
    unroll!(for i in 0..N {
        own[i] = staged[(t + i as u32) % N as u32];
    });
    let mut sum = 0;
    unroll!(for weight in 1..=N {
        sum += weight as u32 * own[weight - 1];
    });
    out[t] = sum;
}
