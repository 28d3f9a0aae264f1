//! Every kernel of the catalogue against its CPU version, at the sizes that expose mistakes.
//!
//! They run on the simulator with every check, or on the GPU with `WARPLAB_DEVICE=gpu`. Nothing is
//! skipped: on a GPU older than compute capability 8.0, the tests with `compute_80` in their names fail.

use warplab_catalogue::Pipeline;
use warplab_catalogue::{Entry, Request, Size, Values, find};
use warplab_ptx::{StateSpace, StatementKind};
use warplab_runtime::{Device, Dims, Error, Ptx, Result, test};

const PTX: Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

/// A local array stays in registers only if the compiler unrolls each loop that indexes it.
#[test]
fn no_kernel_keeps_an_array_in_local_memory() {
    let kernels = warplab_build::KernelCrate::new(env!("CARGO_MANIFEST_DIR"), "kernels");
    let modules = kernels.unwrap().fresh().unwrap().unwrap().modules;
    assert!(!modules.is_empty());
    for (name, ptx) in modules {
        for function in warplab_ptx::parse(&ptx).unwrap().functions {
            for statement in function.statements(&ptx).unwrap() {
                if let StatementKind::Declare(variables) = statement.kind {
                    let is_local = variables.iter().any(|one| one.space == StateSpace::Local);
                    assert!(!is_local, "{} in {name} uses local memory", function.name);
                }
            }
        }
    }
}

/// Without that exit, ptxas would ignore `setmaxnreg` in every loop that can panic.
#[test]
fn an_exit_stands_before_each_trap_of_a_kernel_that_moves_registers() {
    let kernels = warplab_build::KernelCrate::new(env!("CARGO_MANIFEST_DIR"), "kernels");
    let mut traps = 0;
    for (_, ptx) in kernels.unwrap().fresh().unwrap().unwrap().modules {
        for kernel in warplab_ptx::parse(&ptx).unwrap().kernels() {
            let statements = kernel.statements(&ptx).unwrap();
            let instructions = statements.iter().filter_map(|one| one.instruction());
            let opcodes = Vec::from_iter(instructions.map(|one| one.opcode()));
            if opcodes.contains(&"setmaxnreg") {
                for pair in opcodes.windows(2).filter(|pair| pair[1] == "trap") {
                    assert_eq!(pair[0], "exit", "in {}", kernel.name);
                    traps += 1;
                }
            }
        }
    }
    assert!(traps > 0);
}

#[test]
fn rust_cuda_made_all_ptx_that_is_checked_in() {
    let all = warplab_build::KernelCrate::find_all(env!("CARGO_MANIFEST_DIR")).unwrap();
    assert!(all.len() >= 5);
    // The differential suite's is not checked in.
    for kernels in all.iter().filter(|one| !one.folder().ends_with("cases")) {
        let (folder, compiler) = (kernels.folder().display(), kernels.compiler());
        let help = "run `cargo run -p warplab-toolchain -- check-ptx --compiler rust-cuda`";
        assert_eq!(
            compiler,
            Some(warplab_build::Compiler::RustCuda),
            "{folder}: {help}"
        );
    }
}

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

/// These have tests of their own, so that an older GPU can pass all the others.
const NEED_COMPUTE_80: [&str; 2] = ["matmul_pipelined", "matmul_fitted"];

fn for_any_gpu() -> impl Iterator<Item = &'static dyn Entry> {
    warplab_catalogue::entries().filter(|entry| {
        let about = entry.about();
        // tensor_ladders.rs has the ladders of `bf16`.
        about.input.0 != "bf16" && !NEED_COMPUTE_80.contains(&about.name)
    })
}

fn check_awkward_sizes(entry: &'static dyn Entry, device: &Device) -> Result {
    let about = entry.about();
    let sizes = awkward_sizes(about.default_size.0.len(), about.default_block);
    for (seed, size) in (0..).zip(sizes) {
        let request = Request {
            size: Some(Size(size)),
            seed,
            ..Request::default()
        };
        expect_right(entry, device, &request)?;
    }
    Ok(())
}

fn check_entries_with(axes: usize) {
    let has_axes = |entry: &&dyn Entry| entry.about().default_size.0.len() == axes;
    let entries = Vec::from_iter(for_any_gpu().filter(has_axes));
    assert!(!entries.is_empty());
    test(PTX, |device| {
        (entries.iter()).try_for_each(|&entry| check_awkward_sizes(entry, device))
    });
}

#[test]
fn vectors_of_awkward_lengths() {
    check_entries_with(1);
}

#[test]
fn images_of_awkward_sizes() {
    check_entries_with(2);
}

#[test]
fn volumes_and_matmuls_of_awkward_sizes() {
    check_entries_with(3);
}

fn check_block_shapes(entry: &'static dyn Entry, device: &Device) -> Result {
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
    Ok(())
}

#[test]
fn every_block_shape_is_right_or_refused_with_a_reason() {
    test(PTX, |device| {
        for_any_gpu().try_for_each(|entry| check_block_shapes(entry, device))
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

/// Aligned and odd rows, with whole tiles and ragged ones, and more steps than a pipeline has stages.
const MATMUL_EDGES: &[&[usize]] = &[
    &[128, 256, 96],
    &[129, 260, 100],
    &[260, 257, 67],
    &[520, 516, 4],
];

fn check_exactly(name: &str, sizes: &[&[usize]], device: &Device) -> Result {
    for size in sizes {
        let request = Request {
            size: Some(Size(size.to_vec())),
            values: Values::SmallIntegers,
            ..Request::default()
        };
        let run = find(name)?.run_once(device, &request)?;
        run.checked.unwrap().comparison.into_result()?;
    }
    Ok(())
}

#[test]
fn the_top_rungs_at_the_edges_of_their_tiles() {
    test(PTX, |device| {
        for name in ["matmul_float4", "matmul_warp_tiles"] {
            check_exactly(name, MATMUL_EDGES, device)?;
        }
        for name in ["transpose_large_tiles", "convolution_registers"] {
            check_exactly(name, &[&[64, 128], &[132, 68], &[131, 66]], device)?;
        }
        for name in ["sum_grid_stride", "scan_look_back", "histogram_lane_bins"] {
            check_exactly(name, &[&[16_384], &[16_385], &[300_003]], device)?;
        }
        Ok(())
    });
}

#[test]
fn the_kernels_for_compute_80_at_awkward_sizes_blocks_and_edges() {
    test(PTX, |device| {
        for name in NEED_COMPUTE_80 {
            check_awkward_sizes(find(name)?, device)?;
            check_block_shapes(find(name)?, device)?;
            check_exactly(name, MATMUL_EDGES, device)?;
        }
        Ok(())
    });
}

#[test]
fn kernels_that_stride_are_right_with_any_grid_and_when_launched_again() {
    test(PTX, |device| {
        for name in [
            "sum_grid_stride",
            "histogram_shared_bins",
            "histogram_vector",
            "histogram_lane_bins",
        ] {
            for (grid, values) in [
                (1, Values::SmallIntegers),
                (3, Values::AllEqual),
                (9, Values::SmallIntegers),
            ] {
                let request = Request {
                    size: Some(Size(vec![70_001])),
                    grid: Some(grid.into()),
                    values,
                    ..Request::default()
                };
                let mut job = find(name)?.prepare(device, &request)?;
                job.launch()?;
                job.launch()?;
                job.stream().synchronize()?;
                job.check()?.comparison.into_result()?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_long_sum_fails_for_one_dropped_element() {
    test(PTX, |device| {
        let request = Request {
            size: Some(Size(vec![128 * 512 + 1])),
            grid: Some(128.into()),
            ..Request::default()
        };
        assert!(!find("sum_shuffle")?.run(device, &request)?.passed());
        Ok(())
    });
}

#[test]
fn a_job_that_changes_rung_does_not_keep_the_last_answer() {
    test(PTX, |device| {
        let mut job = find("scan_passes")?.prepare(device, &Request::default())?;
        for name in ["scan_look_back", "scan_passes"] {
            job.switch_to(find(name)?, None)?;
            assert!(
                !job.check()
                    .is_ok_and(|checked| checked.comparison.mismatch.is_none())
            );
            job.launch()?;
            job.stream().synchronize()?;
            job.check()?.comparison.into_result()?;
        }
        Ok(())
    });
}

#[test]
fn the_pipeline_is_right_and_free_of_races_in_any_number_of_chunks() {
    test(PTX, |device| {
        let stream = device.stream()?;
        for pixels in [0, 1, 10_007] {
            let mut pipeline = Pipeline::new(device, pixels, 1)?;
            for chunks in [1, 2, 16] {
                pipeline.queue(&stream, 7)?;
                pipeline.check(&stream, chunks)?.into_result()?;
            }
        }
        Ok(())
    });
}

/// The catalogue calls each file's `shape` and `launch`. This calls `run`, as a reader's program does.
#[test]
fn each_run_function_in_host_agrees_with_its_cpu_version() {
    use host::*;

    let (width, height, depth) = (37, 21, 3);
    let len = width * height;
    // Sums and products of small whole numbers are exact in any order.
    let floats = |len: usize| Vec::from_iter((0..len).map(|i| (i * i % 13) as f32 - 6.0));
    let narrow = |wide: Vec<f64>| Vec::from_iter(wide.into_iter().map(|value| value as f32));
    let (a, b) = (floats(len), floats(width * depth));
    let bytes = Vec::from_iter((0..len).map(|i| (i * i % 251) as u8));
    let words = Vec::from_iter(bytes.iter().map(|&byte| u32::from(byte) << 20));
    let rgb = Vec::from_iter(bytes.iter().map(|&byte| [byte, !byte, byte / 3]));
    let weights = [1.0, -2.0, 3.0, 0.0, 5.0].map(|w| [w, 1.0, -w, 2.0, 4.0]);

    test(PTX, |device| {
        let other = floats(len + 1).split_off(1);
        let added = vector_add::run(device, &a, &other)?;
        assert_eq!(added, vector_add::on_cpu(&a, &other));
        let bright = brighten::run(device, &bytes, width, height)?;
        assert_eq!(bright, brighten::on_cpu(&bytes));
        let gray = grayscale::run(device, &rgb, width, height)?;
        assert_eq!(gray, grayscale::on_cpu(&rgb));
        let blurred = blur::run(device, &bytes, width, height)?;
        assert_eq!(blurred, blur::on_cpu(&bytes, width));
        let volume = [width, height / depth, depth];
        let smoothed = volume_stencil::run(device, &a, volume)?;
        assert_eq!(smoothed, narrow(volume_stencil::on_cpu(&a, volume).0));
        let filtered = convolution::run(device, &a, width, height, &weights)?;
        assert_eq!(filtered, narrow(convolution::on_cpu(&a, width, &weights).0));
        let flipped = transpose::run(device, &a, width, height)?;
        assert_eq!(flipped, transpose::on_cpu(&a, width, height));
        assert_eq!(sum::run(device, &a)?, sum::on_cpu(&a) as f32);
        assert_eq!(histogram::run(device, &bytes)?, histogram::on_cpu(&bytes));
        assert_eq!(scan::run(device, &words)?, scan::on_cpu(&words));
        let size = [height, depth, width];
        let product = matmul::run(device, &a, &b, size)?;
        assert_eq!(product, narrow(matmul::on_cpu(&a, &b, size)));
        Ok(())
    });
}
