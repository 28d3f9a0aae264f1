use std::process::Command;

use examples::tour;
use warplab_runtime::{DeviceChoice, test};

use crate::PTX;

#[test]
fn digits_are_counted_with_and_without_streams() {
    test(PTX, |device| {
        let numbers = Vec::from_iter(0..1003);
        let expected = [101, 101, 101, 100, 100, 100, 100, 100, 100, 100];
        assert_eq!(tour::count(device, &numbers)?, expected);
        assert_eq!(tour::count_on_streams(device, &numbers)?, expected);
        Ok(())
    });
}

/// The driver prints past the test runner, so this reads a whole program's output.
#[test]
fn a_kernel_prints() {
    let mut program = Command::new(env!("CARGO_BIN_EXE_warplab-examples"));
    if DeviceChoice::from_environment().unwrap() != DeviceChoice::Gpu {
        program.env("WARPLAB_DEVICE", "sim");
    }
    let output = program.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let printed = String::from_utf8(output.stdout).unwrap();
    let mut lines = Vec::from_iter(printed.lines().filter(|line| line.starts_with("thread")));
    lines.sort_unstable();
    let expected = [
        "thread 0 is 0% done",
        "thread 1 is 25% done",
        "thread 2 is 50% done",
    ];
    assert_eq!(lines, expected);
}
