//! The ladders of bf16 matmul and attention at the edges of their tiles, and softmax and layer norm on
//! awkward values.
//!
//! On a GPU, the tests with `compute_90` in their names need an H100 or its kin.

use host::attention::{self, Mask};
use host::matmul_bf16::{self, Width};
use warplab_catalogue::{Array, Entry, Request, Size, Values, entries, find};
use warplab_runtime::{Device, DeviceChoice, Error, Options, Ptx, Result, bf16, test};

const PTX: Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

fn rungs(ladder: &str) -> Vec<&'static dyn Entry> {
    let rungs = Vec::from_iter(entries().filter(|entry| entry.about().ladder == ladder));
    assert!(!rungs.is_empty());
    rungs
}

fn sized(size: &[usize]) -> Request {
    Request {
        size: Some(Size(size.to_vec())),
        ..Request::default()
    }
}

/// Right, and with no finding of any severity.
fn expect_right(entry: &'static dyn Entry, device: &Device, request: &Request) -> Result {
    println!("{} at {:?}", entry.about().name, request.size);
    let run = entry.run_once(device, request)?;
    assert!(
        run.outcomes
            .iter()
            .all(|outcome| outcome.findings().is_empty())
    );
    run.checked.unwrap().comparison.into_result().map(drop)
}

fn check_sizes(rungs: &[&'static dyn Entry], values: Values, sizes: &[[usize; 3]]) {
    test(PTX, |device| {
        for (&entry, size) in rungs
            .iter()
            .flat_map(|rung| sizes.iter().map(move |size| (rung, size)))
        {
            expect_right(
                entry,
                device,
                &Request {
                    values,
                    ..sized(size)
                },
            )?;
        }
        Ok(())
    });
}

#[test]
fn each_bf16_matmul_takes_empty_and_odd_sizes_with_compute_90() {
    let sizes = [
        [0, 8, 8],
        [8, 0, 8],
        [3, 8, 0],
        [1, 1, 1],
        [1, 8, 8],
        [17, 33, 67],
        [9, 16, 7],
    ];
    check_sizes(&rungs("matmul_bf16"), Values::Any, &sizes);
}

#[test]
fn each_bf16_matmul_is_exact_at_the_edges_of_its_tiles_with_compute_90() {
    // One whole tile, one row and eight columns more, and more steps than any pipeline has stages.
    let sizes = [[128, 256, 64], [129, 264, 72], [20, 24, 584]];
    check_sizes(&rungs("matmul_bf16"), Values::SmallIntegers, &sizes);
}

#[test]
fn persistent_blocks_are_right_with_any_grid_with_compute_90() {
    test(PTX, |device| {
        // The second band of tiles is lower than the first, and its last cluster has an idle block.
        for (name, grid) in [
            ("persistent", 1),
            ("bulk_store", 5),
            ("clusters", 4),
            ("deferred", 4),
        ] {
            let request = Request {
                grid: Some(grid.into()),
                values: Values::SmallIntegers,
                ..sized(&[2100, 264, 8])
            };
            expect_right(find(&format!("matmul_bf16_{name}"))?, device, &request)?;
        }
        Ok(())
    });
}

#[test]
fn persistent_attention_is_right_with_any_grid_with_compute_90() {
    test(PTX, |device| {
        // A head of three tiles has a causal share of two tiles, and a share of one.
        for (grid, size) in [
            (1, [2, 300, 8]),
            (3, [2, 256, 72]),
            (2, [5, 20, 8]),
            (9, [1, 130, 8]),
        ] {
            let request = Request {
                grid: Some(grid.into()),
                ..sized(&size)
            };
            for entry in attention_rungs(5..6) {
                expect_right(entry, device, &request)?;
            }
        }
        Ok(())
    });
}

fn small_integers(len: usize) -> Vec<bf16> {
    Vec::from_iter((0..len).map(|i| bf16::from_f32((i * i % 37 % 5) as f32 - 2.0)))
}

fn rounded(values: Vec<f64>) -> Vec<bf16> {
    values.into_iter().map(bf16::from_f64).collect()
}

#[test]
fn each_width_of_the_fitted_matmul_is_exact_with_compute_90() {
    // The wide kernel has no edge, an edge beside its wide tiles, and only an edge.
    for size in [[270, 136, 200], [270, 520, 330], [20, 128, 8]] {
        check_each_width(size);
    }
}

#[test]
fn the_tiles_at_the_edge_are_shared_out_over_any_grid_with_compute_90() {
    let size @ [m, n, k] = [1100, 264, 8];
    let (a, b) = (small_integers(m * k), small_integers(k * n));
    let expected = rounded(matmul_bf16::on_cpu(&a, &b, size));
    test(PTX, |device| {
        let a = device.upload(&a)?.shaped([m, k])?;
        let b = device.upload(&b)?.shaped([k, n])?;
        let stream = device.stream()?;
        // Of five rows of tiles, the idle clusters take two, all, none and one each.
        for clusters in [2, 4, 5, 11] {
            let mut c = device.output([m, n])?;
            let mut shape = matmul_bf16::shape_fitted(device, m, n, Width::Wide);
            shape.grid[0] = 2 * clusters;
            matmul_bf16::launch_fitted(&stream, shape, Width::Wide, &a, &b, &mut c)?;
            stream.synchronize()?;
            c.check(&expected)?;
        }
        Ok(())
    });
}

fn check_each_width(size @ [m, n, k]: [usize; 3]) {
    let (a, b) = (small_integers(m * k), small_integers(k * n));
    let expected = rounded(matmul_bf16::on_cpu(&a, &b, size));
    test(PTX, |device| {
        assert_eq!(matmul_bf16::run(device, &a, &b, size)?, expected);
        let (a, b) = (
            device.upload(&a)?.shaped([m, k])?,
            device.upload(&b)?.shaped([k, n])?,
        );
        let stream = device.stream()?;
        for width in Width::ALL {
            let mut c = device.output([m, n])?;
            let mut shape = matmul_bf16::shape_fitted(device, m, n, width);
            shape.grid[0] = 2;
            matmul_bf16::launch_fitted(&stream, shape, width, &a, &b, &mut c)?;
            stream.synchronize()?;
            c.check(&expected)?;
            let swapped = matmul_bf16::launch_fitted(&stream, shape, width, &b, &a, &mut c);
            assert!(matches!(swapped, Err(Error::BadInput(why)) if why.contains("[m, k], [k, n]")));
        }
        assert_eq!(Width::fitting(device, 100, 100), Width::Narrow);
        assert_eq!(Width::fitting(device, 32_768, 32_768), Width::Wide);
        assert_eq!(Width::fitting(device, 4088, 4104), Width::Wide);
        Ok(())
    });
}

fn attention_rungs(range: std::ops::Range<usize>) -> Vec<&'static dyn Entry> {
    [
        &rungs("attention")[range.clone()],
        &rungs("attention_causal")[range],
    ]
    .concat()
}

#[test]
fn each_attention_takes_empty_and_odd_sizes_with_compute_90() {
    let sizes = [
        [0, 4, 8],
        [2, 0, 8],
        [2, 4, 0],
        [1, 1, 1],
        [3, 1, 8],
        [2, 19, 13],
        [1, 9, 136],
    ];
    check_sizes(&attention_rungs(0..6), Values::Any, &sizes);
}

#[test]
fn attention_on_tensor_cores_at_the_edges_of_its_tiles_with_compute_90() {
    // Whole tiles, one key more, and more steps than the pipelines have stages.
    let sizes = [[1, 128, 128], [2, 129, 72], [1, 400, 64], [1, 260, 128]];
    check_sizes(&attention_rungs(2..6), Values::Any, &sizes);
}

fn array<T: bytemuck::Pod>(dtype: &'static str, shape: &[usize], values: &[T]) -> Array {
    Array {
        name: "an input".to_owned(),
        dtype,
        shape: shape.to_vec(),
        bytes: bytemuck::cast_slice(values).to_vec(),
    }
}

fn given(inputs: Vec<Array>) -> Request {
    Request {
        inputs,
        ..Request::default()
    }
}

#[test]
fn attention_survives_scores_whose_exponential_overflows_with_compute_90() {
    let size = [1, 140, 16];
    let values = small_integers(140 * 16 + 9);
    // With the second, even the rounding error of a score overflows.
    for factor in [8.0, 131_072.0].map(bf16::from_f32) {
        let large = Vec::from_iter(values.iter().map(|&value| value * factor));
        let inputs = [&large[..140 * 16], &large[9..], &values[9..]];
        let request = given(inputs.map(|input| array("bf16", &size, input)).to_vec());
        test(PTX, |device| {
            (attention_rungs(0..6).into_iter())
                .try_for_each(|entry| expect_right(entry, device, &request))
        });
    }
}

#[test]
fn attention_follows_a_maximum_that_keeps_growing_with_compute_90() {
    // Some steps raise it by less than it takes to rescale, and some by more, in either order of keys.
    let size = [1, 640, 8];
    let (queries, values) = (vec![bf16::ONE; 640 * 8], small_integers(640 * 8));
    let level = |key: usize| [0.0, 3.0, 4.5, 1.5, 0.0][key / 128] + (key % 128 / 64) as f32;
    let keys = Vec::from_iter((0..640 * 8).map(|i| bf16::from_f32(level(i / 8))));
    let inputs = [queries, keys, values].map(|input| array("bf16", &size, &input));
    let request = given(inputs.to_vec());
    test(PTX, |device| {
        (attention_rungs(2..6).into_iter())
            .try_for_each(|entry| expect_right(entry, device, &request))
    });
}

#[test]
fn attention_takes_values_near_overflow_and_keys_of_minus_infinity_with_compute_90() {
    // In either order of keys, a later score passes the first maximum by too little to rescale.
    let size = [1, 384, 8];
    let (mut keys, mut values) = (vec![bf16::ZERO; 384 * 8], small_integers(384 * 8));
    keys[200 * 8] = bf16::from_f32(15.0);
    values[200 * 8] = bf16::from_f32(1e37);
    keys[100 * 8] = bf16::NEG_INFINITY;
    let inputs = [vec![bf16::ONE; 384 * 8], keys, values];
    let request = given(inputs.map(|input| array("bf16", &size, &input)).to_vec());
    test(PTX, |device| {
        (attention_rungs(0..6).into_iter())
            .try_for_each(|entry| expect_right(entry, device, &request))
    });
}

/// How many elements fail the check of `checked_as`, if another rung computes them from changed inputs.
fn wrong_elements(
    device: &Device,
    (checked_as, size): (&str, [usize; 3]),
    change: impl Fn(&mut Vec<Vec<bf16>>),
    computed_by: &str,
) -> Result<usize> {
    let extents = match checked_as.starts_with("matmul") {
        true => vec![vec![size[0], size[2]], vec![size[2], size[1]]],
        false => vec![size.to_vec(); 3],
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let mut normal = || <bf16 as warplab_catalogue::Element>::random(&mut rng, Values::Any);
    let mut random =
        |extents: &Vec<usize>| Vec::from_iter((0..extents.iter().product()).map(|_| normal()));
    let mut inputs = Vec::from_iter(extents.iter().map(&mut random));
    let request = |inputs: &[Vec<bf16>]| {
        given(
            extents
                .iter()
                .zip(inputs)
                .map(|(shape, input)| array("bf16", shape, input))
                .collect(),
        )
    };
    let judge = find(checked_as)?.prepare(device, &request(&inputs))?;
    change(&mut inputs);
    let output = find(computed_by)?
        .run_once(device, &request(&inputs))?
        .job
        .output()?;
    Ok(judge
        .compare(&output)?
        .comparison
        .mismatch
        .map_or(0, |mismatch| mismatch.count))
}

#[test]
fn a_dropped_tile_or_a_wrong_mask_fails_with_compute_90() {
    test(PTX, |device| {
        let (plain, causal) = ("attention_overlapped", "attention_causal_overlapped");
        let size = [1, 512, 64];
        assert_eq!(wrong_elements(device, (plain, size), |_| {}, plain)?, 0);
        assert!(wrong_elements(device, (plain, size), |_| {}, causal)? > 10_000);
        assert!(wrong_elements(device, (causal, size), |_| {}, plain)? > 10_000);
        // Values of zero are a tile whose product was left out.
        let drop_values = |inputs: &mut Vec<Vec<bf16>>| inputs[2][..16 * 64].fill(bf16::ZERO);
        assert!(wrong_elements(device, (plain, size), drop_values, plain)? > 10_000);
        // The causal mask shows the last value to one query alone, as a mask that is off by one would not.
        let drop_last = |inputs: &mut Vec<Vec<bf16>>| inputs[2][31 * 64..].fill(bf16::ZERO);
        let wrong = wrong_elements(device, (causal, [1, 32, 64]), drop_last, causal)?;
        assert!((1..=64).contains(&wrong), "{wrong}");

        let (matmul, size) = ("matmul_bf16_clusters", [32, 32, 4096]);
        assert_eq!(wrong_elements(device, (matmul, size), |_| {}, matmul)?, 0);
        let drop_step = |inputs: &mut Vec<Vec<bf16>>| inputs[1][..16 * 32].fill(bf16::ZERO);
        assert!(wrong_elements(device, (matmul, size), drop_step, matmul)? > 300);
        Ok(())
    });
}

#[test]
fn a_row_of_any_length_has_a_softmax_and_a_layer_norm() {
    test(PTX, |device| {
        // The largest block holds 16,384 columns of a layer norm, and twice as many of a softmax.
        for entry in [rungs("softmax"), rungs("layer_norm")]
            .into_iter()
            .flat_map(|all| all.into_iter().skip(1))
        {
            for size in [[2, 4096], [3, 4099], [1, 16_388], [1, 32_790]] {
                expect_right(entry, device, &sized(&size))?;
            }
        }
        Ok(())
    });
}

#[test]
fn softmax_treats_large_values_and_infinities_as_pytorch_does() {
    let (low, high, nan) = (f32::NEG_INFINITY, f32::INFINITY, f32::NAN);
    let cases = [
        ([1e30, -1e30, 1e30, 0.0], [0.5, 0.0, 0.5, 0.0]),
        ([f32::MIN; 4], [0.25; 4]),
        ([low, low, 5.0, low], [0.0, 0.0, 1.0, 0.0]),
        ([low; 4], [nan; 4]),
        ([1.0, high, 2.0, 3.0], [nan; 4]),
        ([low, nan, 2.0, 3.0], [nan; 4]),
    ];
    let (rows, results) = (cases.map(|case| case.0), cases.map(|case| case.1));
    let request = given(vec![array("f32", &[6, 4], &rows)]);
    test(PTX, |device| {
        for entry in rungs("softmax") {
            let run = entry.run_once(device, &request)?;
            assert!(run.passed(), "{}", entry.about().name);
            let output: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&run.job.output()?.bytes);
            assert_eq!(format!("{output:.5?}"), format!("{results:.5?}"));
        }
        Ok(())
    });
}

#[test]
fn layer_norm_keeps_its_digits_in_rows_far_from_zero() {
    let rows = [10_000.0_f32, 7.0].map(|mean| [mean - 1.0, mean + 1.0].repeat(50));
    let x = [&rows[0][..], &rows[1], &[1e4; 100]].concat();
    let inputs = [
        (&[3, 100][..], &x[..]),
        (&[100], &[2.0; 100]),
        (&[100], &[0.5; 100]),
    ];
    let request = given(
        inputs
            .map(|(shape, values)| array("f32", shape, values))
            .to_vec(),
    );
    let expected = [[-1.5, 2.5].repeat(100), vec![0.5; 100]].concat();
    test(PTX, |device| {
        for entry in rungs("layer_norm") {
            let run = entry.run_once(device, &request)?;
            assert!(run.passed(), "{}", entry.about().name);
            let output: Vec<f32> = bytemuck::pod_collect_to_vec(&run.job.output()?.bytes);
            let is_close = |(got, wanted): (&f32, &f32)| (got - wanted).abs() < 0.02;
            assert!(
                output.iter().zip(&expected).all(is_close),
                "{}",
                entry.about().name
            );
        }
        Ok(())
    });
}

#[test]
fn each_run_function_agrees_with_its_cpu_version() {
    let assert_close = |got: Vec<f32>, wanted: Vec<f64>, tolerance: f64| {
        assert_eq!(got.len(), wanted.len());
        assert!(
            got.iter()
                .zip(wanted)
                .all(|(&got, wanted)| (f64::from(got) - wanted).abs() < tolerance)
        );
    };
    let halves = small_integers(2 * 9 * 8 + 2);
    let x = matmul_bf16::widened(&halves[2..]);
    test(PTX, |device| {
        assert_close(
            host::softmax::run(device, &x, 16, 9)?,
            host::softmax::on_cpu(&x, 9),
            1e-6,
        );
        let (weight, bias) = (&x[..9], &x[9..18]);
        let normalized = host::layer_norm::run(device, &x, weight, bias, 16)?;
        assert_close(normalized, host::layer_norm::on_cpu(&x, weight, bias), 1e-5);
        for mask in [Mask::None, Mask::Causal] {
            let (inputs, size) = (
                [0, 1, 2].map(|start| &halves[start..][..x.len()]),
                [2, 9, 8],
            );
            let out = matmul_bf16::widened(&attention::run(device, mask, inputs, size)?);
            assert_close(out, attention::on_cpu(mask, inputs, size), 0.01);
        }
        Ok(())
    });
}

#[test]
fn an_older_card_runs_the_rungs_that_it_can_and_names_what_the_others_need() {
    let mut options = Options::default();
    options.device = "sim:8.6".parse::<DeviceChoice>().unwrap();
    let device = Device::with_options(PTX, &options).unwrap();
    for (ladder, size) in [
        ("matmul_bf16", [40, 24, 72]),
        ("attention_causal", [1, 20, 128]),
    ] {
        let all = rungs(ladder);
        for &entry in &all[..3] {
            expect_right(entry, &device, &sized(&size)).unwrap();
        }
        for entry in &all[3..] {
            let reason = device.check_supports(entry.about().name).unwrap_err();
            assert!(
                reason.to_string().contains("needs compute capability 9.0"),
                "{reason}"
            );
        }
    }
}
