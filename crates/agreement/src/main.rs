//! Records what a GPU gives for every case, and shows where the simulator differs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::{Parser, Subcommand};
use warplab_agreement::gpu::Gpu;
use warplab_agreement::{Case, Outcome, Recording, Result, forms, kernels, sim};
use warplab_sim::Options;

#[derive(Parser)]
#[command(about = "Records a GPU's results, which the simulator's tests compare against")]
struct Arguments {
    /// The folder that holds `ptx/` and `recorded/`.
    #[arg(long, global = true, default_value = "crates/agreement")]
    folder: PathBuf,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Runs every case on the GPU, replaces `recorded/`, and shows where the simulator differs.
    Record {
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
    /// Writes every case's PTX into a folder.
    Ptx { to: PathBuf },
    /// Runs some cases on the GPU, for `record`.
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

fn run(Arguments { folder, task }: Arguments) -> Result<()> {
    let mut cases = forms::cases();
    cases.extend(kernels::cases(&folder)?);
    match task {
        Task::Record { keep } => {
            let mut recording = Recording::default();
            recording.device = Gpu::open()?.name();
            let scratch = tempfile::tempdir()?;
            let kept = keep.as_deref().unwrap_or(scratch.path());
            run_workers(&cases, &folder, kept)?;
            for case in &cases {
                recording.add(case, &read_outcome(case, kept)?);
            }
            recording.write(&folder.join("recorded"))?;
            compare(&cases, kept, 3)
        }
        Task::Compare { kept, show } => compare(&cases, &kept, show),
        Task::Ptx { to } => {
            fs::create_dir_all(&to)?;
            cases.iter().try_for_each(|case| Ok(fs::write(file(&to, case, "ptx"), &case.ptx)?))
        }
        Task::Work { kept, names } => {
            let gpu = Gpu::open()?;
            for case in cases.iter().filter(|case| names.contains(&case.name)) {
                let outcome = gpu.run(case).map_err(|error| format!("{}: {error}", case.name))?;
                // A failed launch has no output.
                fs::write(file(&kept, case, "output"), if outcome.failed { &[][..] } else { &outcome.output })?;
            }
            Ok(())
        }
    }
}

fn file(folder: &Path, case: &Case, extension: &str) -> PathBuf {
    folder.join(format!("{}.{extension}", case.name))
}

/// The driver prints to the process's own output, and a trap breaks the process's context, so a
/// case that may do either gets a process to itself. The rest share one for each core.
fn run_workers(cases: &[Case], folder: &Path, kept: &Path) -> Result<()> {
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
    for share in shares {
        let printed = match share[..] {
            [case] => fs::File::create(file(kept, case, "printed"))?.into(),
            _ => Stdio::inherit(),
        };
        let mut worker = Command::new(std::env::current_exe()?);
        worker.arg("--folder").arg(folder).arg("work").arg(kept);
        workers.push(worker.args(share.iter().map(|case| &case.name)).stdout(printed).spawn()?);
    }
    let mut complete = true;
    for mut worker in workers {
        complete &= worker.wait()?.success();
    }
    if complete { Ok(()) } else { Err("some cases did not run, so the recording is left as it was".into()) }
}

fn read_outcome(case: &Case, kept: &Path) -> Result<Outcome> {
    let path = file(kept, case, "output");
    let mut output = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let failed = output.is_empty();
    if failed {
        output.resize(case.output_bytes(), 0);
    } else if output.len() != case.output_bytes() {
        return Err(format!("{} is from another version of the case", path.display()).into());
    }
    let printed = fs::read_to_string(file(kept, case, "printed")).unwrap_or_default();
    Ok(Outcome { output, printed, failed })
}

fn compare(cases: &[Case], kept: &Path, show: usize) -> Result<()> {
    let options = Options { no_check: true, ..Options::default() };
    let (mut all, mut agreeing) = (0, 0);
    for case in cases {
        all += case.probes.len();
        let outcomes = read_outcome(case, kept).and_then(|gpu| Ok((gpu, sim::run(case, &options)?)));
        let Ok((gpu, sim)) = outcomes.inspect_err(|error| println!("{}: {error}", case.name)) else {
            continue;
        };
        for probe in &case.probes {
            let differences = probe.differences(&probe.answer(&gpu), &probe.answer(&sim));
            if differences.is_empty() {
                agreeing += 1;
            } else {
                println!("{} differs in {} places", probe.name, differences.len());
                differences.iter().take(show).for_each(|difference| println!("    {difference}"));
            }
        }
    }
    println!("{agreeing} of {all} results agree");
    if agreeing == all { Ok(()) } else { Err("the simulator differs from the GPU".into()) }
}
