use cuda_std::{kernel, thread};
use warplab_device::{shared, View1Mut};

/// One block of 256 threads, for at most 256 values. The last one's neighbour is the first.
#[kernel]
pub fn mix(mut values: View1Mut<u32>, rounds: u32) {
    let (t, n) = (thread::thread_idx().x, values.len());
    // Rounds take turns with two rings, so one barrier a round keeps reads and writes apart.
    let mut rings = shared![u32; 2, 256];
    let mut value = values.get_or(t, 0);
    for round in 0..rounds {
        rings[(round % 2, t)] = value;
        thread::sync_threads();
        value += rings[(round % 2, (t + 1) % n)];
    }
    if t < n {
        values[t] = value;
    }
}
