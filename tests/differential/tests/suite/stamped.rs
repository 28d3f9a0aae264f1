//! A kernel that `macro_rules!` writes means what a plain function would.

use differential_cases::stamped::multiples;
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
