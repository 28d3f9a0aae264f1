//! A kernel that `macro_rules!` writes means what a plain function would.

use differential_cases::stamped::{Row, lengths, multiples};
use warplab_device::Plain;
use warplab_runtime::{Device, Shape};

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_macros_arguments_stay_grouped() {
    let device = Device::open(crate::ptx()).unwrap();
    let mut out = device.output::<u32>(4).unwrap();
    device
        .launch(multiples, Shape::new(1, 1), (&mut out,))
        .unwrap();
    assert_eq!(out.download().unwrap(), [6, 9, 12, 15]);
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_macros_arguments_stay_grouped_in_types() {
    let device = Device::open(crate::ptx()).unwrap();
    let mut out = device.output::<[u32; 3]>(1).unwrap();
    let arguments = (
        [1, 2, 3, 4, 5, 60],
        Row([0; 6], 70, [0; 9], [0; 3]),
        &mut out,
    );
    device.launch(lengths, Shape::new(1, 1), arguments).unwrap();
    assert_eq!(out.download().unwrap(), [[6, 60, 70]]);
}

#[test]
fn a_derived_layout_has_the_lengths_that_a_macro_gave() {
    let sizes: Vec<usize> = Row::FIELDS.iter().map(|field| field.size).collect();
    assert_eq!(sizes, [6, 4, 9, 3]);
}
