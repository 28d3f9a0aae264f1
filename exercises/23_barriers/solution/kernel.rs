use cuda_std::{kernel, thread};
use warplab_device::{shared, View1Mut};

/// One block of 256 threads, for at most 256 values. The last one's neighbour is the first.
#[kernel]
pub fn mix(mut values: View1Mut<u32>, rounds: u32) {
    let (t, n) = (thread::thread_idx().x, values.len());
    let mut ring = shared![u32; 256];
    if t < n {
        ring[t] = values[t];
    }
    for _ in 0..rounds {
        // Nobody may start a round before the last one is complete.
        thread::sync_threads();
        let sum = if t < n {
            ring[t] + ring[(t + 1) % n]
        } else {
            0
        };
        // Nobody may overwrite a cell that its neighbour has not yet read.
        thread::sync_threads();
        ring[t] = sum;
    }
    if t < n {
        values[t] = ring[t];
    }
}
