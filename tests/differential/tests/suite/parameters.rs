//! Values reach a kernel whole, and at their own alignment.

use std::fmt::Debug;

use differential_cases::parameters::*;
use warplab_device::View1Mut;
use warplab_runtime::{Device, Kernel, Plain, Result, Shape};

type Echo<T> = Kernel<(u32, T, u8, View1Mut<'static, T>, View1Mut<'static, u32>)>;

fn echo<T: Plain + PartialEq + Debug>(device: &Device, kernel: Echo<T>, value: T) -> Result {
    let (mut out, mut others) = (device.zeroed::<T>(1)?, device.output::<u32>(2)?);
    device.launch(
        kernel,
        Shape::new(1, 1),
        (0xdead_beef_u32, value, 200u8, &mut out, &mut others),
    )?;
    assert_eq!(out.download()?, [value], "{}", kernel.name());
    others.check(&[0xdead_beef, 200]).map(drop)
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn numbers_arrays_and_structs() {
    warplab_runtime::test(crate::ptx(), |device| {
        let wide = 0x0123_4567_89ab_cdef_fedc_ba98_7654_3210;
        echo(device, echo_i8, -3)?;
        echo(device, echo_u128, wide)?;
        echo(device, echo_bytes, [1, 2, 3])?;
        echo(device, echo_array, [1.5, -2.5, 3.5, 4.5, 5.5])?;
        echo(device, echo_wide_array, [-5, wide as i128])?;
        echo(device, echo_pair, Pair(7, 0.1))?;
        echo(
            device,
            echo_nested,
            Nested(9, [Pair(1, 0.2), Pair(2, 0.3)], [4, 5, 6]),
        )?;
        echo(device, echo_wide, Wide(7, [wide, !wide]))?;
        echo(device, echo_packed, Packed(1, wide as u64, 3))?;
        echo(device, echo_align8, Align8([1, 2, 3, 4, 5, 6, 7, 8]))?;
        echo(device, echo_align16, Align16([1.0, 2.0, 3.0, 4.0]))?;
        echo(device, echo_align32, Align32(wide as u64, 9))
    });
}

/// Another host program may lay the arguments out itself, as CUDA C++ would.
#[test]
#[ignore = "needs the kernel toolchain"]
fn the_ptx_declares_each_alignment() {
    let ptx = crate::MODULES
        .iter()
        .map(|&(_, ptx)| ptx)
        .collect::<String>();
    let kernels = [
        ("align8", 8),
        ("align16", 16),
        ("align32", 32),
        ("u128", 16),
        ("wide", 16),
        ("packed", 1),
    ];
    for (kernel, align) in kernels {
        let declaration = format!(".param .align {align} .b8 echo_{kernel}_param_1[");
        assert!(ptx.contains(&declaration), "no `{declaration}`");
    }
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_type_laid_out_differently_is_refused() {
    warplab_runtime::test(crate::ptx(), |device| {
        let value = Shifty {
            first: [1, 2],
            second: 3,
            third: 4,
        };
        let launched = device.launch(
            shifty,
            Shape::new(1, 1),
            (value, &mut device.output::<u16>(1)?),
        );
        let error = launched.unwrap_err().to_string();
        assert!(
            error.contains("`value`, is laid out as 16:8:0+2,2+2,8+8"),
            "{error}"
        );
        Ok(())
    });
}
