//! These run on the simulator with every check, or on the GPU with `WARPLAB_DEVICE=gpu`.

use host::{saxpy, transform};
use kernels::glam::Mat2;
use kernels::half::f16;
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

#[test]
fn transform_is_right_in_both_precisions() {
    let matrix = Mat2::from_cols_array(&[1.0, 2.0, -3.0, 4.0]);
    test(PTX, |device| {
        Shapes::of(["n"]).check(|case| {
            let [n] = case.size;
            // An `f16` holds every whole number up to 2,048.
            let coordinates = case.whole_numbers::<f32>(2 * n, -100..=100);
            let (points, _) = coordinates.as_chunks::<2>();
            let out = transform::launch(device, case.block, matrix, points)?;
            out.check(&transform::on_cpu(matrix, points))?;

            let halves = Vec::from_iter(points.iter().map(|point| point.map(f16::from_f32)));
            let out = transform::launch(device, case.block, matrix, &halves)?;
            out.check(&transform::on_cpu(matrix, &halves))?;
            Ok(())
        })
    });
}
