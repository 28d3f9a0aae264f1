//! The card's instructions for halves agree with the `half` crate's software.

use cuda_std::{bf16, f16};
use device_test_kernels::halves::*;
use warplab_device::{Half, Pair};
use warplab_runtime::compare::Number;
use warplab_runtime::{Instance, Shape, test};

use crate::PTX;

fn check_conversions<T: Half + Number>()
where
    RoundTripKernel<T>: Instance,
{
    // Ties, overflow and the subnormals of both types.
    let ties = [
        1.0 + 1.0 / 256.0,
        1.0 + 3.0 / 256.0,
        1.0 + 1.0 / 2048.0,
        1.0 + 3.0 / 2048.0,
    ];
    let extremes = [
        65_519.0,
        65_520.0,
        f32::MAX,
        3e-8,
        1e-40,
        -0.1,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    let values = [&ties[..], &extremes].concat();
    let rounded = Vec::from_iter(values.iter().map(|&value| T::from_f32(value)));
    test(PTX, |device| {
        let (mut narrow, mut wide) = (device.output(values.len())?, device.output(values.len())?);
        let arguments = (&device.upload(&values)?, &mut narrow, &mut wide);
        device.launch(round_trip::<T>(), Shape::new(1, values.len()), arguments)?;
        narrow.check(&rounded)?;
        wide.check(&Vec::from_iter(rounded.iter().map(|value| value.to_f32())))?;
        Ok(())
    });
}

#[test]
fn a_conversion_rounds_to_the_nearest_even() {
    check_conversions::<f16>();
    check_conversions::<bf16>();
}

#[test]
fn the_half_crates_conversions_of_f16_take_an_instruction_each() {
    let values = [
        1.0 + 3.0 / 2048.0,
        -0.1,
        255.9,
        256.0,
        3e-4,
        1e-40,
        f32::NAN,
    ];
    // The first gives another result if the product is not rounded before the difference.
    let results = values
        .map(f16::from_f32)
        .map(|x| (x * x - f16::ONE).to_f32());
    test(PTX, |device| {
        let mut output = device.output(values.len())?;
        let arguments = (&device.upload(&values)?, &mut output);
        let outcome = device.launch(square_less_one, Shape::new(1, values.len()), arguments)?;
        output.check(&results)?;
        // In software, one conversion alone takes more.
        outcome.check_each_line("few instructions", |line| line.warp_instructions < 16)
    });
}

fn check_pairs<T: Half + Number>()
where
    PairArithmeticKernel<T>: Instance,
{
    let a = Vec::from_iter((0..64).map(|i| T::from_f32((i % 7 - 3) as f32)));
    let b = Vec::from_iter((0..64).map(|i| T::from_f32(0.37 * (i - 20) as f32)));
    let total = |i: usize| a.iter().skip(i % 2).step_by(2).map(|a| a.to_f64()).sum();
    let results = |i: usize| {
        let (x, y) = (a[i].to_f64(), b[i].to_f64());
        [x + y, x - y, x * y, x * y + x, total(i)].map(T::from_f64)
    };
    let of_thread =
        |t: usize| [0, 1, 2, 3, 4].map(|n| Pair::new([2 * t, 2 * t + 1].map(|i| results(i)[n])));
    test(PTX, |device| {
        let mut out = device.output(32)?;
        let arguments = (&device.upload(&a)?, &device.upload(&b)?, &mut out);
        device.launch(pair_arithmetic::<T>(), Shape::new(1, 32), arguments)?;
        out.check(&Vec::from_iter((0..32).map(of_thread)))?;
        Ok(())
    });
}

#[test]
fn each_operator_of_a_pair_rounds_once() {
    check_pairs::<f16>();
    check_pairs::<bf16>();
}

#[test]
fn halves_and_pairs_are_added_atomically_with_compute_90() {
    test(PTX, |device| {
        let (mut halves, mut brains) = (device.zeroed(4)?, device.zeroed(4)?);
        device.launch(half_atomics, Shape::new(2, 40), (&mut halves, &mut brains))?;
        let sums = [80.0, 0.0, 160.0, 240.0];
        halves.check(&sums.map(f16::from_f32))?;
        brains.check(&sums.map(bf16::from_f32))?;
        Ok(())
    });
}
