//! Wrong results that a careless check lets through.

use mistaken_kernels::elements::tree_sum;
use mistaken_kernels::matmul::swapped_sizes;
use warplab_runtime::{Result, Shape, compare};

use crate::support::*;

/// The first element that is wrong by more than a thousandth.
fn first_wrong(actual: &[f32], expected: &[f32]) -> Option<usize> {
    let expected: Vec<f64> = expected.iter().copied().map(f64::from).collect();
    let comparison = compare::within(actual, &expected, &[actual.len()], |_| 1e-3).unwrap();
    comparison.mismatch.map(|mismatch| mismatch.coordinates[0])
}

#[test]
fn nan_and_a_late_element_fail() {
    assert_eq!(first_wrong(&ramp(1000), &ramp(1000)), None);
    for (index, value) in [(3, f32::NAN), (999, 0.0)] {
        let mut actual = ramp(1000);
        actual[index] = value;
        assert_eq!(first_wrong(&actual, &ramp(1000)), Some(index));
    }
}

#[test]
fn inputs_of_all_ones_hide_a_wrong_index() -> Result {
    let device = simulator();
    let mut product = Product::new(&device, [3, 5, 7])?;
    let (a, b) = (device.upload(&[1.0; 21])?, device.upload(&[1.0; 35])?);
    silent(device.launch(swapped_sizes, product.shape, (&a, &b, &mut product.c, 7)));
    product.c.check(&[7.0; 15])?;
    silent(device.launch(
        swapped_sizes,
        product.shape,
        (&product.a, &product.b, &mut product.c, 7),
    ));
    assert!(product.c.check(&product.expected).is_err());
    Ok(())
}

#[test]
fn a_tree_sum_passes_where_a_running_sum_fails() -> Result {
    // A running sum that has reached 2^24 loses each further one.
    let mut values = vec![1.0; 1001];
    values[0] = 16_777_216.0;
    let exact: f64 = values.iter().copied().map(f64::from).sum();
    let ten_roundings = |_| 10.0 * exact * f64::from(f32::EPSILON) / 2.0;
    let running: f32 = values.iter().sum();
    assert!(
        compare::within(&[running], &[exact], &[1], ten_roundings)?
            .mismatch
            .is_some()
    );

    let device = simulator();
    let mut out = device.output(1)?;
    silent(device.launch(
        tree_sum,
        Shape::new(1, 1024),
        (&device.upload(&values)?, &mut out),
    ));
    out.check_within(&[exact], ten_roundings).map(drop)
}
