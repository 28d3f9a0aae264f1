//! What CUDA C++ spells `<<<>>>`, `cudaMalloc`, `cudaMemcpy` and streams.

use kernels::tour::{count_digits, hello};
use warplab_runtime::{Device, Outcome, Result, Shape};

/// Has three threads print a line each.
pub fn greet(device: &Device) -> Result<Outcome> {
    device.launch(hello, Shape::new(1, 3), (25,))
}

/// How many of the numbers end in each digit.
pub fn count(device: &Device, host_numbers: &[u32]) -> Result<Vec<u32>> {
    let numbers = device.upload(host_numbers)?;
    let mut counts = device.zeroed(10)?;
    let shape = Shape::covering(numbers.len(), 256);
    device.launch(count_digits, shape, (&numbers, &mut counts))?;
    counts.download()
}

/// The same, with the copy on one stream and the kernel on another.
pub fn count_on_streams(device: &Device, host_numbers: &[u32]) -> Result<Vec<u32>> {
    let n = host_numbers.len();
    let (mut numbers, mut counts) = (device.uninitialized(n)?, device.zeroed(10)?);
    let shape = Shape::covering(n, 256);

    let pinned = device.pinned(host_numbers)?;
    let (copying, computing) = (device.stream()?, device.stream()?);
    copying.upload(&pinned, 0..n, &mut numbers)?;
    computing.wait(&copying.record()?)?;
    computing.launch(count_digits, shape, (&numbers, &mut counts))?;
    computing.synchronize()?;

    counts.download()
}
