//! Tests of warplab-device. They run on the simulator, or on the GPU with `WARPLAB_DEVICE=gpu`.

#![cfg(test)]

use device_test_kernels::*;
use warplab_runtime::{Error, Ptx, Shape, test};

const PTX: Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

#[test]
fn each_launch_sees_the_constants_that_were_set_before_it() {
    test(PTX, |device| {
        for factors in [[1, 2, 3], [70, 80, 90]] {
            device.set_constant(&FACTORS, &factors)?;
            let mut out = device.output(3)?;
            device.launch(read_constants, Shape::new(1, 3), (&mut out,))?;
            out.check(&factors)?;
        }
        Ok(())
    });
}

#[test]
fn dynamic_shared_memory_goes_past_48_kib_and_stops_at_the_limit() {
    test(PTX, |device| {
        let values: Vec<u32> = (0..16_001).collect();
        let (input, mut out) = (device.upload(&values)?, device.output(values.len())?);
        let shape = Shape::new(1, 256).with_shared_bytes(4 * values.len() as u32);
        device.launch(reverse, shape, (&input, &mut out))?;
        out.check(&values.into_iter().rev().collect::<Vec<u32>>())?;

        let too_much = shape.with_shared_bytes(device.info().max_shared_bytes as u32 + 4);
        let refused = device.launch(reverse, too_much, (&input, &mut out));
        assert!(matches!(refused, Err(Error::BadInput(why)) if why.contains("limit")));
        Ok(())
    });
}

#[test]
fn a_warp_shuffles_votes_sums_and_scans() {
    test(PTX, |device| {
        let values: Vec<u64> = (1..33).map(|lane| lane * 0x1_f000_0001).collect();
        let through = |lane: usize| values[..=lane].iter().sum::<u64>();
        let operations: [&dyn Fn(usize) -> u64; 9] = [
            &|_| values[5],
            &|lane| values[if lane < 3 { lane } else { lane - 3 }],
            &|lane| values[if lane > 28 { lane } else { lane + 3 }],
            &|lane| values[lane ^ 9],
            &|_| through(31),
            &through,
            &|_| 0x2222_2222,
            &|_| 1,
            &|lane| through(31 - lane),
        ];
        let expected: Vec<u64> = operations.iter().flat_map(|row| (0..32).map(row)).collect();
        let mut out = device.output([9, 32])?;
        let arguments = (&device.upload(&values)?, &mut out);
        device.launch(warp_operations, Shape::new(1, 32), arguments)?;
        out.check(&expected).map(drop)
    });
}

#[test]
fn a_block_of_any_number_of_warps_sums_and_scans() {
    test(PTX, |device| {
        for block in [(32, 1), (8, 12), (1024, 1)] {
            let values: Vec<i32> = (0..block.0 * block.1).map(|t| t * t % 17 - 9).collect();
            let through: Vec<i32> = (0..values.len())
                .map(|t| values[..=t].iter().sum())
                .collect();
            let (mut sums, mut scans) =
                (device.output(values.len())?, device.output(values.len())?);
            let arguments = (&device.upload(&values)?, &mut sums, &mut scans);
            device.launch(block_operations, Shape::new(1, block), arguments)?;
            sums.check(&vec![values.iter().sum(); values.len()])?;
            scans.check(&through)?;
        }
        Ok(())
    });
}

#[test]
fn atomics_lose_no_update() {
    test(PTX, |device| {
        let (mut integers, mut floats) = (device.zeroed(4)?, device.zeroed(4)?);
        let mut wide = device.zeroed(2)?;
        let arguments = (&mut integers, &mut floats, &mut wide);
        device.launch(atomics, Shape::new(1, 100), arguments)?;
        integers.check(&[2950, -20, 79, 11])?;
        floats.check(&[2950.0, -20.0, 79.0, 1.0])?;
        wide.check(&[100 << 40, 7]).map(drop)
    });
}

#[test]
fn release_and_acquire_hand_a_value_over() {
    test(PTX, |device| {
        let (mut flag, mut message) = (device.zeroed(1)?, device.output(2)?);
        device.launch(hand_over, Shape::new(1, 64), (&mut flag, &mut message))?;
        message.check(&[41, 42]).map(drop)
    });
}

#[test]
fn a_shared_matrix_holds_the_product_of_its_extents() {
    test(PTX, |device| {
        let mut out = device.output(32)?;
        device.launch(padded_shared, Shape::new(1, 32), (&mut out,))?;
        out.check(&[31; 32]).map(drop)
    });
}

#[test]
fn a_tile_exists_only_inside_its_matrix_and_checks_its_own_edges() {
    test(PTX, |device| {
        let matrix = device
            .upload(&(0..20).collect::<Vec<i32>>())?
            .shaped([4, 5])?;
        let corner = |row: u32, col: u32, past: u32| {
            let mut out = device.output(1)?;
            device.launch(
                tile_corner,
                Shape::new(1, 1),
                (&matrix, row, col, past, &mut out),
            )?;
            out.download().map(|values| values[0])
        };
        assert_eq!([corner(0, 0, 0)?, corner(2, 2, 0)?], [7, 19]);
        for (row, col) in [(3, 0), (0, 3), (u32::MAX, 0), (0, u32::MAX - 1)] {
            assert_eq!(corner(row, col, 0)?, -1);
        }
        // The matrix has that element, but the tile has not.
        assert!(matches!(
            corner(0, 0, 1),
            Err(Error::Findings(_) | Error::Fault(_))
        ));
        Ok(())
    });
}
