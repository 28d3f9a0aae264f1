use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// The middle one of `a[i]`, `b[i]` and `c[i]`. There is one thread for each element.
#[kernel]
pub fn median(a: View1<u32>, b: View1<u32>, c: View1<u32>, mut middle: View1Mut<u32>) {
    let i = thread::thread_idx().x;
    let mut three = [a[i], b[i], c[i]];
    for (left, right) in [(0, 1), (1, 2), (0, 1)] {
        if three[left] > three[right] {
            three.swap(left, right);
        }
    }
    middle[i] = three[1];
}
