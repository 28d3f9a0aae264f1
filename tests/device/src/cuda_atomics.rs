//! `cuda_std::atomic` loses no update.

use device_test_kernels::cuda_atomics::*;
use warplab_device::View1Mut;
use warplab_runtime::compare::Number;
use warplab_runtime::{Device, Kernel, Result, Shape, test};

use crate::PTX;

fn check_swaps<T: Number + From<u8>>(
    device: &Device,
    kernel: Kernel<(View1Mut<'static, T>,)>,
) -> Result {
    let mut cells = device.zeroed(3)?;
    device.launch(kernel, Shape::new(1, 70), (&mut cells,))?;
    cells.check(&[T::from(70); 3]).map(drop)
}

#[test]
fn compare_and_swap_works_for_each_type_scope_and_ordering() {
    test(PTX, |device| {
        check_swaps(device, swap_u32)?;
        check_swaps(device, swap_i32)?;
        check_swaps(device, swap_f32)?;
        check_swaps(device, swap_u64)?;
        check_swaps(device, swap_i64)?;
        check_swaps(device, swap_f64)
    });
}

#[test]
fn bounded_counters_wrap() {
    test(PTX, |device| {
        let mut cells = device.zeroed(2)?;
        device.launch(count_round, Shape::new(2, 50), (&mut cells, 6))?;
        cells.check(&[100 % 7, 7 - 100 % 7]).map(drop)
    });
}

#[test]
fn a_buffer_is_a_slice_of_atomics() {
    test(PTX, |device| {
        let (mut counts, mut floats) = (device.zeroed(2)?, device.zeroed(1)?);
        let mut doubles = device.zeroed(2)?;
        let arguments = (&mut counts, &mut floats, &mut doubles);
        device.launch(add_to_slices, Shape::new(2, 50), arguments)?;
        counts.check(&[2450, 2500])?;
        floats.check(&[4950.0])?;
        doubles.check(&[-2450.0, -2500.0]).map(drop)
    });
}
