//! Records what a GPU gives for every case, and shows where the simulator differs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::{Parser, Subcommand};
use warplab_agreement::{
    Case, Observed, Probe, RECORDED, Recording, Result, Selection, forms, kernels, options, ours,
    pipeline, tensor, textures,
};
use warplab_runtime::DeviceChoice::{Gpu, Sim};
use warplab_runtime::{Device, Ptx};

#[derive(Parser)]
#[command(about = "Records a GPU's results, which the simulator's tests compare against")]
struct Arguments {
    /// The root of the repository.
    #[arg(long, global = true, default_value = ".")]
    repository: PathBuf,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Runs every case on the GPU, replaces `recorded/`, and shows where the simulator differs.
    Record {
        /// Records only the results whose name starts with this, and keeps the others as they are.
        /// `ours.` selects our Rust kernels, and `add.` the forms of `add`. It can be repeated.
        #[arg(long, value_name = "PREFIX")]
        only: Vec<String>,
        /// Keeps the GPU's full outputs in this folder, for `compare`.
        #[arg(long)]
        keep: Option<PathBuf>,
    },
    /// Shows where the simulator differs from kept outputs. It needs no GPU.
    Compare {
        kept: PathBuf,
        /// The most differences to show for each form or kernel.
        #[arg(long, default_value_t = 3)]
        show: usize,
    },
    /// Runs one case on the simulator, as for `warplab explore -- warplab-agreement run NAME`.
    Run { name: String },
    /// Writes every case's PTX into a folder.
    Ptx { to: PathBuf },
    /// Runs some cases on the GPU, in the order given, for `record`.
    #[command(hide = true)]
    Work { kept: PathBuf, names: Vec<String> },
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(Arguments { repository, task }: Arguments) -> Result<()> {
    let mut cases = forms::cases();
    cases.extend(tensor::cases());
    cases.extend(pipeline::cases());
    cases.extend(textures::cases());
    cases.extend(kernels::cases(&repository)?);
    match task {
        Task::Record { only, keep } => {
            let scratch = tempfile::tempdir()?;
            record(
                cases,
                &Selection(only),
                &repository,
                keep.as_deref().unwrap_or(scratch.path()),
            )
        }
        Task::Compare { kept, show } => {
            let mut tally = Tally {
                show,
                all: 0,
                agreeing: 0,
            };
            tally.cases(&cases, &kept);
            tally.conclude()
        }
        Task::Run { name } => named(&cases, &name)?.run(&options(Sim, true)).map(drop),
        Task::Ptx { to } => {
            fs::create_dir_all(&to)?;
            cases
                .iter()
                .try_for_each(|case| Ok(fs::write(file(&to, case, "ptx"), &case.ptx)?))
        }
        Task::Work { kept, names } => {
            // While one handle is open, the driver need not start again for each case.
            let _gpu = Device::with_options(Ptx::embedded(&[], &[]), &options(Gpu, false))?;
            for name in &names {
                let case = named(&cases, name)?;
                let observed = case
                    .run(&options(Gpu, false))
                    .map_err(|error| format!("{}: {error}", case.name))?;
                // A failed launch has no output.
                fs::write(
                    file(&kept, case, "output"),
                    if observed.failed {
                        &[][..]
                    } else {
                        &observed.output
                    },
                )?;
            }
            Ok(())
        }
    }
}

fn named<'a>(cases: &'a [Case], name: &str) -> Result<&'a Case> {
    let case = cases.iter().find(|case| case.name == name);
    Ok(case.ok_or_else(|| format!("no case is called `{name}`"))?)
}

fn record(mut cases: Vec<Case>, only: &Selection, repository: &Path, kept: &Path) -> Result<()> {
    let gpu = options(Gpu, false);
    let device = Device::with_options(Ptx::embedded(&[], &[]), &gpu)?
        .info()
        .name
        .clone();
    let folder = repository.join(RECORDED);
    let mut recording = if only.is_everything() {
        Recording::default()
    } else {
        Recording::read(&folder)?
    };
    recording.start_again(only, &device);

    for case in &mut cases {
        case.probes.retain(|probe| only.includes(&probe.name));
    }
    cases.retain(|case| !case.probes.is_empty());
    let run_ours = |options| -> Result<Vec<(Probe, Observed)>> {
        let mut results = Vec::new();
        if only.overlaps(ours::PREFIX) {
            results = ours::run(repository, options)?;
            results.retain(|(probe, _)| only.includes(&probe.name));
        }
        Ok(results)
    };
    let ours_on_gpu = run_ours(&gpu)?;
    let probes = cases.iter().flat_map(|case| &case.probes);
    let probes = probes.chain(ours_on_gpu.iter().map(|(probe, _)| probe));
    let names: Vec<&str> = probes.map(|probe| probe.name.as_str()).collect();
    if let Some(prefix) = only.unused_prefix(&names) {
        return Err(format!(
            "no result's name starts with `{prefix}`: {RECORDED}/digests.txt lists the names"
        )
        .into());
    }

    run_workers(&cases, repository, kept)?;
    for case in &cases {
        let observed = read_observed(case, kept)?;
        for probe in &case.probes {
            recording.add(probe, &observed);
        }
    }
    for (probe, observed) in &ours_on_gpu {
        recording.add(probe, observed);
    }
    recording.write(&folder)?;

    let mut tally = Tally {
        show: 3,
        all: 0,
        agreeing: 0,
    };
    tally.cases(&cases, kept);
    for ((probe, gpu), (_, sim)) in ours_on_gpu.iter().zip(run_ours(&options(Sim, false))?) {
        tally.probe(probe, gpu, &sim);
    }
    tally.conclude()
}

fn file(folder: &Path, case: &Case, extension: &str) -> PathBuf {
    folder.join(format!("{}.{extension}", case.name))
}

/// The driver prints to the process's own output, and a trap breaks the process's context, so a
/// case that may do either gets a process to itself. The rest share a few.
fn run_workers(cases: &[Case], repository: &Path, kept: &Path) -> Result<()> {
    fs::create_dir_all(kept)?;
    let cores = std::thread::available_parallelism()?.get().min(8);
    let mut shares: Vec<Vec<&Case>> = vec![Vec::new(); cores];
    for (number, case) in cases.iter().enumerate() {
        match case.kernel.as_str() {
            "printing" | "failed_assert" | "trap" => shares.push(vec![case]),
            _ => shares[number % cores].push(case),
        }
    }
    let mut workers = Vec::new();
    for share in shares.into_iter().filter(|share| !share.is_empty()) {
        let printed = match share[..] {
            [case] => fs::File::create(file(kept, case, "printed"))?.into(),
            _ => Stdio::inherit(),
        };
        let mut worker = Command::new(std::env::current_exe()?);
        worker
            .arg("--repository")
            .arg(repository)
            .arg("work")
            .arg(kept);
        workers.push(
            worker
                .args(share.iter().map(|case| &case.name))
                .stdout(printed)
                .spawn()?,
        );
    }
    let mut complete = true;
    for mut worker in workers {
        complete &= worker.wait()?.success();
    }
    if complete {
        Ok(())
    } else {
        Err("some cases did not run, so the recording is left as it was".into())
    }
}

fn read_observed(case: &Case, kept: &Path) -> Result<Observed> {
    let path = file(kept, case, "output");
    let output = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    if output.is_empty() {
        return Ok(Observed::failure(case));
    } else if output.len() != case.output_bytes() {
        return Err(format!("{} is from another version of the case", path.display()).into());
    }
    let printed = fs::read_to_string(file(kept, case, "printed")).unwrap_or_default();
    Ok(Observed {
        output,
        printed,
        ..Observed::default()
    })
}

/// Prints differences, and counts the results that have none.
struct Tally {
    show: usize,
    all: usize,
    agreeing: usize,
}

impl Tally {
    fn cases(&mut self, cases: &[Case], kept: &Path) {
        for case in cases {
            match (read_observed(case, kept), case.run(&options(Sim, false))) {
                (Ok(gpu), Ok(sim)) => case
                    .probes
                    .iter()
                    .for_each(|probe| self.probe(probe, &gpu, &sim)),
                (Err(error), _) | (_, Err(error)) => {
                    self.all += case.probes.len();
                    println!("{}: {error}", case.name);
                }
            }
        }
    }

    fn probe(&mut self, probe: &Probe, gpu: &Observed, sim: &Observed) {
        let differences = probe.differences(&probe.answer(gpu), &probe.answer(sim));
        self.all += 1;
        if differences.is_empty() {
            self.agreeing += 1;
        } else {
            println!("{} differs in {} places", probe.name, differences.len());
            differences
                .iter()
                .take(self.show)
                .for_each(|difference| println!("    {difference}"));
        }
    }

    fn conclude(self) -> Result<()> {
        println!("{} of {} results agree", self.agreeing, self.all);
        if self.agreeing == self.all {
            Ok(())
        } else {
            Err("the simulator differs from the GPU".into())
        }
    }
}
