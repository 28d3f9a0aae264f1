//! The simulator against the recorded GPU.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use warplab_agreement::{
    Argument, Case, Disagreement, Observed, Part, Probe, RECORDED, Recording, Selection, forms,
    kernels, options, ours, pipeline, tensor, textures,
};
use warplab_runtime::DeviceChoice::Sim;
use warplab_runtime::{Device, Ptx, Shape, Untyped};
use warplab_sim::instruction_forms;

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

static RECORDING: LazyLock<Recording> =
    LazyLock::new(|| Recording::read(&repository().join(RECORDED)).unwrap());
static FORMS: LazyLock<Vec<Case>> = LazyLock::new(forms::cases);
static TENSOR_FORMS: LazyLock<Vec<Case>> = LazyLock::new(tensor::cases);
static PIPELINES: LazyLock<Vec<Case>> = LazyLock::new(pipeline::cases);
static TEXTURES: LazyLock<Vec<Case>> = LazyLock::new(textures::cases);
static KERNELS: LazyLock<Vec<Case>> = LazyLock::new(|| kernels::cases(repository()).unwrap());

fn assert_agree<'a>(cases: impl IntoIterator<Item = &'a Case>, options: &warplab_runtime::Options) {
    let (mut problems, mut compared) = (Vec::new(), 0);
    for case in cases {
        compared += case.probes.len();
        match case.run(options) {
            Ok(observed) => {
                let found = case
                    .probes
                    .iter()
                    .filter_map(|probe| RECORDING.check(probe, &observed));
                problems.extend(found.map(|problem| problem.to_string()));
            }
            Err(error) => problems.push(format!("{}: {error}", case.name)),
        }
    }
    assert!(compared > 0);
    let first = &problems[..problems.len().min(40)];
    assert!(
        problems.is_empty(),
        "{} problems:\n{}",
        problems.len(),
        first.join("\n")
    );
}

#[test]
fn instruction_forms_agree() {
    assert_agree(&*FORMS, &options(Sim, false));
}

#[test]
fn tensor_forms_agree_and_raise_no_false_alarm() {
    assert_agree(&*TENSOR_FORMS, &options(Sim, true));
}

/// Unchecked, and then checked under three schedules.
fn assert_always_agree(cases: &[Case]) {
    assert_agree(cases, &options(Sim, false));
    for seed in 0..=2 {
        let mut options = options(Sim, true);
        options.sim.seed = seed;
        assert_agree(cases, &options);
    }
}

#[test]
fn pipelines_agree_and_raise_no_false_alarm() {
    assert_always_agree(&PIPELINES);
}

#[test]
fn textures_agree_and_raise_no_false_alarm() {
    assert_always_agree(&TEXTURES);
}

#[test]
fn a_send_reaches_the_next_block_of_its_cluster() {
    let case = case_with(&PIPELINES, "send.bulk.max.s32").0;
    let Argument::Input(input) = &case.arguments[0] else {
        panic!("the input comes first");
    };
    let input: Vec<i32> = bytemuck::pod_collect_to_vec(input);
    let output: Vec<i32> =
        bytemuck::pod_collect_to_vec(&case.run(&options(Sim, true)).unwrap().output);
    // Each thread puts four words in its block's inbox, and the next four in its outbox.
    let inbox = |block: usize, word: usize| 512 * block + word / 4 * 8 + word % 4;
    assert_eq!(output.len(), 6 * 256);
    for (at, found) in output.into_iter().enumerate() {
        let (block, word) = (at / 256, at % 256);
        let sender = block / 3 * 3 + (block + 2) % 3;
        let sent = (4..252)
            .contains(&word)
            .then(|| input[inbox(sender, word + 4) + 4]);
        assert_eq!(
            Some(found),
            sent.max(Some(input[inbox(block, word)])),
            "{at}"
        );
    }
}

#[test]
fn bulk_bytes_and_the_operations_of_wgmma_are_those_that_ncu_counts() {
    for row in include_str!("../src/pipeline/ncu.tsv").lines().skip(1) {
        let name = row.split('\t').next().unwrap();
        let mut cases = PIPELINES.iter().chain(&*TENSOR_FORMS);
        let case = cases.find(|case| case.name == name).unwrap();
        let counters = case.run(&options(Sim, true)).unwrap().counters.unwrap();
        let (loaded, stored) = (counters.bulk_load_bytes, counters.bulk_store_bytes);
        let operations = counters.tensor_ops;
        assert_eq!(format!("{name}\t{loaded}\t{stored}\t{operations}"), row);
    }
}

#[test]
fn cudas_grid_barrier_says_what_an_ordinary_launch_lacks() {
    let case = case_with(&PIPELINES, "cluster.whole_grid.none").0;
    let device =
        Device::with_options(Ptx::from_text("clusters", &case.ptx), &options(Sim, true)).unwrap();
    let (words, mut output) = (
        device.zeroed::<u32>(64).unwrap(),
        device.zeroed::<u32>(2048).unwrap(),
    );
    let mut arguments = Untyped::default();
    arguments.buffer(&words);
    arguments.buffer_mut(&mut output);
    let launch = |shape| device.launch_untyped(&case.kernel, shape, &arguments);
    launch(Shape::new(1, 64).cooperative()).unwrap();
    let error = launch(Shape::new(1, 64)).unwrap_err().to_string();
    assert!(error.contains("needs a cooperative launch"), "{error}");
}

#[test]
fn nvcc_kernels_agree() {
    assert_agree(&*KERNELS, &options(Sim, false));
}

#[test]
fn nvcc_kernels_agree_and_raise_no_false_alarm_under_other_schedules() {
    for seed in 1..=2 {
        let mut options = options(Sim, true);
        options.sim.seed = seed;
        assert_agree(&*KERNELS, &options);
    }
}

static OURS: LazyLock<Vec<(Probe, Observed)>> =
    LazyLock::new(|| ours::run(repository(), &options(Sim, false)).unwrap());

/// Gives the kernels that the recording lacks. Fails if one differs, or if it lacks them all.
fn compare_our_kernels(recording: &Recording) -> Vec<Disagreement> {
    let mut not_recorded = Vec::new();
    for (probe, observed) in &*OURS {
        match recording.check(probe, observed) {
            None => {}
            Some(missing @ Disagreement::NotRecorded(_)) => not_recorded.push(missing),
            Some(difference) => panic!("{difference}"),
        }
    }
    assert!(
        not_recorded.len() < OURS.len(),
        "nothing was compared: record the kernels again, on a GPU"
    );
    not_recorded
}

#[test]
fn our_recorded_kernels_agree() {
    for missing in compare_our_kernels(&RECORDING) {
        // Not `eprintln!`, which a passing test hides.
        writeln!(std::io::stderr(), "not compared: {missing}").unwrap();
    }
}

#[test]
#[should_panic(expected = "nothing was compared")]
fn a_recording_of_none_of_our_kernels_does_not_agree() {
    compare_our_kernels(&Recording::default());
}

#[test]
fn every_kernel_of_the_catalogue_has_a_result_to_compare() {
    for entry in warplab_catalogue::entries() {
        let start = format!("{}{}.", ours::PREFIX, entry.about().name);
        let mut names = OURS.iter().map(|(probe, _)| &probe.name);
        assert!(names.any(|name| name.starts_with(&start)), "{start}");
    }
}

#[test]
#[ignore = "after a kernel is edited, only a GPU can make this pass again"]
fn all_our_kernels_are_recorded() {
    let not_recorded = compare_our_kernels(&RECORDING);
    assert!(not_recorded.is_empty(), "{not_recorded:#?}");
}

#[test]
fn the_recording_has_every_form_and_kernel_and_nothing_else() {
    let recorded: BTreeSet<&str> = RECORDING
        .names()
        .filter(|name| !name.starts_with(ours::PREFIX))
        .collect();
    for form in instruction_forms() {
        let suffix = if form.results.len() == 2 { "(p|q)" } else { "" };
        assert!(
            recorded.contains(&*format!("{}{suffix}", form.mnemonic)),
            "{form:?}"
        );
    }
    for source in repository()
        .join("tests/agreement/cuda")
        .read_dir()
        .unwrap()
    {
        if let Some(kernel) = source
            .unwrap()
            .file_name()
            .to_string_lossy()
            .strip_suffix(".cu")
        {
            for version in [12, 13] {
                assert!(
                    recorded.contains(&*format!("{kernel}.nvcc{version}.exact")),
                    "{kernel}"
                );
            }
        }
    }
    let cases = FORMS
        .iter()
        .chain(&*TENSOR_FORMS)
        .chain(&*PIPELINES)
        .chain(&*TEXTURES)
        .chain(&*KERNELS);
    let probes = cases.flat_map(|case| &case.probes);
    assert_eq!(probes.count(), recorded.len());
}

fn case_with(cases: &'static [Case], probe: &str) -> (&'static Case, &'static Probe) {
    let mut all = cases
        .iter()
        .flat_map(|case| case.probes.iter().map(move |probe| (case, probe)));
    all.find(|(_, found)| found.name == probe).unwrap()
}

#[test]
fn another_instruction_in_its_place_is_caught() {
    for (form, impostor) in [
        ("add.rz.f32", "add.rm.f32"),
        ("mul.rn.ftz.f32", "mul.rn.f32"),
        ("min.NaN.f32", "min.f32"),
        ("shf.l.clamp.b32", "shf.l.wrap.b32"),
        ("addc.cc.u32", "add.cc.u32"),
        ("ex2.approx.f32", "ex2.approx.ftz.f32"),
        ("div.approx.f32", "div.full.f32"),
    ] {
        let (case, probe) = case_with(&FORMS, form);
        let ptx = case
            .ptx
            .replace(&format!("\n{form} "), &format!("\n{impostor} "));
        let observed = Case {
            ptx,
            ..case.clone()
        }
        .run(&options(Sim, false))
        .unwrap();
        let found = RECORDING.check(probe, &observed);
        assert!(
            matches!(found, Some(Disagreement::Differs { .. })),
            "{form}"
        );
    }
}

#[test]
fn one_wrong_element_line_or_ending_is_caught() {
    // The lowest bit of an exact result, and 64 ulps of an approximate one.
    for (name, flipped) in [
        ("tiled_matmul.nvcc13.exact", 1),
        ("float_library.nvcc12.close", 64),
        ("printing.nvcc13.printed", 0),
        ("trap.nvcc12.end", 0),
    ] {
        let (case, probe) = case_with(&KERNELS, name);
        let mut observed = case.run(&options(Sim, false)).unwrap();
        assert!(RECORDING.check(probe, &observed).is_none(), "{name}");
        match &probe.part {
            Part::Output { bytes, .. } => observed.output[bytes.start] ^= flipped,
            Part::Printed => observed.printed.insert(0, ' '),
            Part::Failure => observed.failed = false,
        }
        assert!(
            matches!(
                RECORDING.check(probe, &observed),
                Some(Disagreement::Differs { .. })
            ),
            "{name}"
        );
    }
}

#[test]
fn a_recording_of_other_code_does_not_count() {
    let (case, probe) = case_with(&KERNELS, "divergence.nvcc13.exact");
    let observed = case.run(&options(Sim, false)).unwrap();
    let mut changed = probe.clone();
    changed.question ^= 1;
    assert!(matches!(
        RECORDING.check(&changed, &observed),
        Some(Disagreement::NotRecorded(_))
    ));
}

#[test]
fn recording_a_part_again_keeps_the_rest() {
    let mut recording = Recording::read(&repository().join(RECORDED)).unwrap();
    let only = Selection(vec!["divergence.".into()]);
    let (case, probe) = case_with(&KERNELS, "divergence.nvcc13.exact");
    recording.start_again(&only, "Another GPU");
    recording.add(probe, &case.run(&options(Sim, false)).unwrap());
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("recorded");
    recording.write(&folder).unwrap();

    let digests = |folder: &Path| std::fs::read_to_string(folder.join("digests.txt")).unwrap();
    let (before, after) = (digests(&repository().join(RECORDED)), digests(&folder));
    let stays = |line: &&str| !only.includes(line) || line.starts_with(&probe.name);
    let expected: Vec<&str> = before.lines().skip(1).filter(stays).collect();
    assert_eq!(after.lines().skip(1).collect::<Vec<_>>(), expected);
    let device = Recording::read(&folder).unwrap().device;
    assert_eq!(device, format!("{} + Another GPU", RECORDING.device));
}
