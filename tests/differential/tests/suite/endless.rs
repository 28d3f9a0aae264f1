//! What never ends on a CPU does not end in a kernel.

use differential_cases::endless::*;
use warplab_runtime::{Device, DeviceChoice, Options, Shape};

/// Always on the simulator, as nothing would stop these on a GPU.
#[test]
#[ignore = "needs the kernel toolchain"]
fn a_call_that_never_returns_is_kept() {
    let mut options = Options::default();
    options.device = DeviceChoice::Sim;
    options.sim.step_limit = Some(10_000);
    for kernel in [wait_in_a_helper, hang_in_a_helper, recurse_for_ever] {
        let device = Device::with_options(crate::ptx(), &options).unwrap();
        let run = |flag: u32| {
            let (flag, mut out) = (device.upload(&[flag])?, device.output::<u32>(1)?);
            device.launch(kernel, Shape::new(1, 1), (&flag, &mut out))?;
            out.download()
        };
        assert_eq!(run(1).unwrap(), [7]);
        let error = run(0).expect_err(kernel.name()).to_string();
        assert!(
            error.contains("step-limit") && error.contains("endless.rs"),
            "{error}"
        );
    }
}
