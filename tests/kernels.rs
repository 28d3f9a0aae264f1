//! Every kernel of the catalogue against its CPU version, at the sizes that expose mistakes.
//!
//! They run on the simulator with every check, or on the GPU with `WARPLAB_DEVICE=gpu`.

use host::catalogue::{Entry, Request, Size, find};
use warplab_runtime::{Device, Dims, Error, Ptx, Result, test};

const PTX: Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

/// Along each axis 0, 1, 3, B-1, B, B+1 and 2B+1, with the other axes all different.
fn awkward_sizes(axes: usize, block: Dims) -> Vec<Vec<usize>> {
    let along = |axis: usize| {
        let side = block.0[axis].max(if axes > 1 { 8 } else { 1 }) as usize;
        [0, 1, 3, side - 1, side, side + 1, 2 * side + 1]
    };
    let mut sizes = Vec::new();
    for index in 0..7 {
        sizes.push((0..axes).map(|axis| along(axis)[index]).collect());
        if axes > 1 {
            sizes.push(
                (0..axes)
                    .map(|axis| along(axis)[(index + 2 * axis) % 7])
                    .collect(),
            );
        }
    }
    let several_tiles = [vec![70_001], vec![531, 135], vec![131, 133, 37]];
    sizes.push(several_tiles[axes - 1].clone());
    sizes
}

fn expect_right(entry: &'static dyn Entry, device: &Device, request: &Request) -> Result {
    let Request { size, block, .. } = request;
    println!("{} at {size:?}, block {block:?}", entry.about().name);
    let run = entry.run(device, request)?;
    run.checked.unwrap().comparison.into_result().map(drop)
}

fn entries_for(device: &Device) -> impl Iterator<Item = &'static dyn Entry> {
    host::entries().filter(|entry| match device.check_supports(entry.about().name) {
        Err(Error::Unavailable(reason)) => {
            eprintln!("skipped: {reason}");
            false
        }
        _ => true,
    })
}

fn check_awkward_sizes(axes: usize) {
    test(PTX, |device| {
        for entry in entries_for(device).filter(|entry| entry.about().default_size.0.len() == axes)
        {
            for (seed, size) in (0..).zip(awkward_sizes(axes, entry.about().default_block)) {
                let request = Request {
                    size: Some(Size(size)),
                    seed,
                    ..Request::default()
                };
                expect_right(entry, device, &request)?;
            }
        }
        Ok(())
    });
}

#[test]
fn vectors_of_awkward_lengths() {
    check_awkward_sizes(1);
}

#[test]
fn images_of_awkward_sizes() {
    check_awkward_sizes(2);
}

#[test]
fn volumes_and_matmuls_of_awkward_sizes() {
    check_awkward_sizes(3);
}

#[test]
fn every_block_shape_is_right_or_refused_with_a_reason() {
    let blocks = [
        [1, 1, 1],
        [33, 1, 1],
        [96, 1, 1],
        [1024, 1, 1],
        [1, 7, 1],
        [5, 3, 1],
        [32, 32, 1],
        [3, 5, 7],
    ];
    test(PTX, |device| {
        for entry in entries_for(device) {
            let axes = entry.about().default_size.0.len();
            let size = [vec![2_051], vec![37, 21], vec![19, 11, 5]][axes - 1].clone();
            for block in blocks {
                let request = Request {
                    size: Some(Size(size.clone())),
                    block: Some(Dims(block)),
                    ..Request::default()
                };
                match expect_right(entry, device, &request) {
                    Err(Error::BadInput(reason)) => assert!(reason.contains("block"), "{reason}"),
                    result => result?,
                }
            }
        }
        Ok(())
    });
}

#[test]
fn the_first_kernels_take_any_block_of_their_dimensions() {
    test(PTX, |device| {
        for (name, block) in [
            ("vector_add", [7, 1, 1]),
            ("vector_add_float4", [7, 1, 1]),
            ("brighten", [3, 50, 1]),
            ("grayscale", [3, 50, 1]),
            ("blur", [3, 50, 1]),
            ("volume_stencil", [3, 2, 64]),
            ("matmul_naive", [3, 50, 1]),
        ] {
            let request = Request {
                size: Some(Size(vec![67])),
                block: Some(Dims(block)),
                ..Request::default()
            };
            expect_right(find(name)?, device, &request)?;
        }
        Ok(())
    });
}

#[test]
fn one_dropped_element_fails() {
    test(PTX, |device| {
        for (name, size, grid) in [
            ("vector_add", vec![257], 1),
            ("brighten", vec![33, 1], 1),
            ("matmul_tiled", vec![1, 17, 5], 1),
        ] {
            let request = Request {
                size: Some(Size(size)),
                grid: Some(grid.into()),
                seed: 1,
                ..Request::default()
            };
            match expect_right(find(name)?, device, &request) {
                Err(Error::Mismatch(mismatch)) => assert_eq!(mismatch.count, 1),
                Err(Error::Findings(outcome)) => {
                    assert_eq!(outcome.findings()[0].kind.to_string(), "unwritten-output")
                }
                other => panic!("{name}: {other:?}"),
            }
        }
        Ok(())
    });
}
