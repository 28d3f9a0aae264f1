//! These run on the simulator with every check, or on the GPU with `WARPLAB_DEVICE=gpu`.

use host::saxpy;
use warplab_runtime::{Ptx, Shapes, test};

const PTX: Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

#[test]
fn saxpy_is_right_for_any_size_and_block() {
    test(PTX, |device| {
        Shapes::of(["n"]).check(|case| {
            let [n] = case.size;
            // Nothing is rounded with small whole numbers, so the results must be equal.
            let x = case.whole_numbers(n, -100..=100);
            let y = case.whole_numbers(n, -100..=100);
            let (out, _) = saxpy::launch(device, case.block, 3.0, &x, &y)?;
            out.check(&saxpy::on_cpu(3.0, &x, &y))?;
            Ok(())
        })
    });
}

#[test]
fn saxpy_reads_and_writes_neighbouring_elements() {
    test(PTX, |device| {
        let (_, outcome) = saxpy::launch(device, 256, 3.0, &[1.0; 1024], &[2.0; 1024])?;
        outcome.check_sectors_per_request(4.0)
    });
}
