//! Mistakes on the host. Those that do not compile are examples on the runtime's `Arguments`.

use mistaken_kernels::launches::double;
use mistaken_kernels::values::copy;
use warplab_runtime::sim::Kind::{StreamRace, UninitializedRead};
use warplab_runtime::{Error, Result, Shape};

use crate::support::*;

#[test]
fn input_never_uploaded() -> Result {
    let device = simulator();
    let (mut a, mut out, shape) = (
        device.uninitialized(64)?,
        device.output(64)?,
        Shape::new(1, 64),
    );
    let launches = [double, copy].map(|kernel| device.launch(kernel, shape, (&a, &mut out)));
    assert_message!(
        launches
            .map(|launch| found(&[UninitializedRead], launch).to_string())
            .concat()
    );
    a.upload(&ramp(64))?;
    silent(device.launch(copy, shape, (&a, &mut out)));
    out.check(&ramp(64)).map(drop)
}

#[test]
fn result_read_before_the_kernel_ends() -> Result {
    let device = simulator();
    let (compute, transfer) = (device.stream()?, device.stream()?);
    let (a, mut out, mut result) = (
        device.upload(&ramp(64))?,
        device.output(64)?,
        device.pinned(&[0.0; 64])?,
    );
    compute.launch(double, Shape::new(1, 64), (&a, &mut out))?;
    let Err(race @ Error::Findings(_)) = transfer.download(&out, &mut result, 0..64) else {
        panic!("the copy does not wait for the kernel");
    };
    assert_message!(found(&[StreamRace], Err(race)));
    transfer.wait(&compute.record()?)?;
    transfer.download(&out, &mut result, 0..64)?;
    transfer.synchronize()?;
    assert_eq!(result.as_slice()?, doubled(64));
    Ok(())
}
