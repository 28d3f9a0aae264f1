//! Four elements a thread, moved 16 bytes at a time: a quarter of the memory instructions, and
//! four times the bytes in flight for each thread.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// Thread `i` owns elements `4i..4i + 4`. The thread after the last whole group owns the tail.
#[kernel]
pub fn vector_add_float4(a: View1<f32>, b: View1<f32>, mut c: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let groups = c.len() / 4;
    if i < groups {
        let (x, y) = (a.load4(4 * i), b.load4(4 * i));
        c.store4(4 * i, [x[0] + y[0], x[1] + y[1], x[2] + y[2], x[3] + y[3]]);
    } else if i == groups {
        for j in 4 * groups..c.len() {
            c[j] = a[j] + b[j];
        }
    }
}
