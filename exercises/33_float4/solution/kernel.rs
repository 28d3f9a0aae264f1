use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// `a`, `b` and `c` have the same length.
#[kernel]
pub fn add(a: View1<f32>, b: View1<f32>, mut c: View1Mut<f32>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    let first = 4 * i;
    if first + 4 <= c.len() {
        let (x, y) = (a.load4(first), b.load4(first));
        c.store4(first, [x[0] + y[0], x[1] + y[1], x[2] + y[2], x[3] + y[3]]);
    } else {
        // For one thread this is the tail. For those after it, the range is empty.
        for j in first..c.len() {
            c[j] = a[j] + b[j];
        }
    }
}
