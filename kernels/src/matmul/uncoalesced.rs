//! One thread for each element of `c`, with `row` taken from x. It looks natural, but a warp's lanes
//! then read different rows of `a`, and each 4-byte load costs a 32-byte sector.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut};

/// The naive kernel, with x and y changed over.
#[kernel]
pub fn matmul_uncoalesced(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let row = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let col = thread::block_idx().y * thread::block_dim().y + thread::thread_idx().y;
    assert!(a.cols() == b.rows());
    if row < a.rows() && col < b.cols() {
        let (mut sum, mut k) = (0.0, 0);
        // Given both bounds, the compiler drops the views' checks, and unrolls the loop.
        while k < a.cols() && k < b.rows() {
            sum += a[(row, k)] * b[(k, col)];
            k += 1;
        }
        c[(row, col)] = sum;
    }
}
