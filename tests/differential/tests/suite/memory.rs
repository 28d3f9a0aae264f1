//! Pointers into shared, local and global memory, and which calls share an array.

use differential_cases::memory::*;
use warplab_runtime::{Shape, test};

use crate::ptx;

fn block() -> Shape {
    Shape::new(1, THREADS)
}

fn per_thread(value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..THREADS).map(value).collect()
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_pointer_chosen_at_run_time() {
    test(ptx(), |device| {
        let choices = device.upload(&per_thread(|t| t % 4))?;
        let mut out = device.output(THREADS as usize)?;
        device.launch(choose_an_array, block(), (&choices, &mut out))?;
        let expected = |t| [163 - t, 263 - t, 300 + t, (63 - t) % 4][t as usize % 4];
        out.check(&per_thread(expected)).map(drop)
    });
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_function_that_is_not_inlined_takes_any_space() {
    test(ptx(), |device| {
        let mut scratch = device.output(THREADS as usize)?;
        let mut out = device.output(THREADS as usize)?;
        device.launch(
            one_function_for_two_spaces,
            block(),
            (&mut scratch, &mut out),
        )?;
        out.check(&per_thread(|t| (63 - t) * 1002)).map(drop)
    });
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn calls_share_an_array_only_with_the_same_generic_arguments() {
    test(ptx(), |device| {
        let mut out = device.output(THREADS as usize)?;
        device.launch(generic_arrays, block(), (&mut out,))?;
        out.check(&per_thread(|t| 32_100 + t)).map(drop)
    });
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_shared_arrays_type_and_size_may_be_generic() {
    test(ptx(), |device| {
        let mut out = device.output(THREADS as usize)?;
        device.launch(generic_types_and_sizes, block(), (&mut out,))?;
        let expected = |t: u64| t % 4 * 16 + t / 4 + ((t % 32 * 2 + t / 32) << 40) + 100 * (63 - t);
        out.check(&(0..64).map(expected).collect::<Vec<_>>())
            .map(drop)
    });
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn threads_contend_for_static_atomics() {
    test(ptx(), |device| {
        let mut out = device.output(3)?;
        device.launch(contend, block(), (&mut out,))?;
        out.check(&[5 + 63 * 64 / 2, (250 + 64) % 256, 1]).map(drop)
    });
}
