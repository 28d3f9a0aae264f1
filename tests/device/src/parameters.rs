//! A value means the same on both sides of a launch.

use cuda_std::f16;
use cuda_std::glam::*;
use device_test_kernels::parameters::*;
use warplab_runtime::{Error, Shape, Untyped, test};

use crate::PTX;

#[test]
fn bools_are_parameters_and_elements() {
    test(PTX, |device| {
        let flags = device.upload(&[true, false, false])?;
        for flips in [false, true] {
            let mut out = device.output(3)?;
            device.launch(flip_if, Shape::new(1, 3), (flips, &flags, &mut out))?;
            out.check(&[!flips, flips, flips])?;
        }
        Ok(())
    });
}

#[test]
fn a_byte_that_is_no_bool_never_reaches_the_host() {
    test(PTX, |device| {
        // `layouts` writes the size of a `Vec2`, 8, into the first byte.
        let mut flags = device.zeroed::<bool>(16)?;
        let mut arguments = Untyped::default();
        arguments.buffer_mut(&mut flags);
        arguments.value(1usize);
        device.launch_untyped("layouts", Shape::new(1, 1), &arguments)?;
        let downloaded = flags.download();
        let words = "element 0 holds the byte 0x08";
        assert!(matches!(downloaded, Err(Error::Failed(why)) if why.contains(words)));
        Ok(())
    });
}

#[test]
fn one_struct_serves_the_host_and_the_kernel() {
    let particle = |i: i32| Particle {
        alive: i % 3 != 0,
        position: Vec3::new(1.5, -2.0, 0.25) * i as f32,
        mass: f16::from_f32(i as f32),
        velocity: Vec3A::new(4.0, i as f32, -1.0),
        cell: IVec2::new(i, -i),
        bounced: BVec3::new(true, false, i % 2 == 0),
    };
    test(PTX, |device| {
        let (by, before) = (particle(7), Vec::from_iter((0..40).map(particle)));
        let mut particles = device.upload(&before)?;
        device.launch(move_particles, Shape::new(1, 40), (by, &mut particles))?;
        let expected = Vec::from_iter(before.iter().map(|one| one.moved(by)));
        assert_eq!(particles.download()?, expected);
        Ok(())
    });
}

#[test]
fn the_hosts_simd_types_arrive_whole() {
    let numbers: [f32; 16] = std::array::from_fn(|i| i as f32 + 1.0);
    test(PTX, |device| {
        let mut out = device.output(8)?;
        let arguments = (
            Vec4::from_slice(&numbers),
            Vec3A::from_slice(&numbers[1..]),
            Quat::from_slice(&numbers[2..]),
            Mat2::from_cols_slice(&numbers[3..]),
            Mat3A::from_cols_slice(&numbers),
            Mat4::from_cols_slice(&numbers),
            Affine2::from_cols_slice(&numbers),
            Affine3A::from_cols_slice(&numbers),
            &mut out,
        );
        device.launch(columns, Shape::new(1, 1), arguments)?;
        let expected = [
            [1, 2, 3, 4],
            [2, 3, 4, 0],
            [3, 4, 5, 6],
            [4, 5, 6, 7],
            [4, 5, 6, 9],
            [9, 10, 11, 12],
            [3, 4, 5, 6],
            [10, 11, 12, 6],
        ];
        out.check(&expected.map(|row| IVec4::from(row).as_vec4()))?;
        Ok(())
    });
}

#[test]
fn each_of_glams_types_has_one_size_and_alignment() {
    test(PTX, |device| {
        let mut out = device.output(LAYOUTS.len())?;
        device.launch(layouts, Shape::new(1, LAYOUTS.len()), (&mut out,))?;
        for ((name, on_host), on_device) in LAYOUTS.iter().zip(out.download()?) {
            assert_eq!(*on_host, on_device, "{name}");
        }
        Ok(())
    });
}
