//! `warplab launch`: one kernel of any PTX file.

use std::path::{Path, PathBuf};

use clap::Args;
use warplab_runtime::{Device, DeviceChoice, Error, Options, Ptx, Result, Shape, Untyped};

use crate::failure::Verdict;
use crate::flags::{DeviceFlags, ShapeFlags};
use crate::launch_argument::{FORMS, LaunchArgument, Save};
use crate::report::RunReport;
use crate::show;

#[derive(Args)]
#[command(after_help = FORMS)]
pub struct Arguments {
    /// The PTX, from `warplab build` or from nvcc
    #[arg(value_name = "FILE.ptx")]
    file: PathBuf,
    /// The kernel's name in the PTX
    kernel: String,
    /// One for each of its PTX parameters
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
    /// Dynamic shared memory for each block
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: u32,
    #[command(flatten)]
    shape: ShapeFlags,
    #[command(flatten)]
    device: DeviceFlags,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Verdict {
    let Arguments {
        file,
        kernel,
        shape,
        shared,
        ..
    } = arguments;
    let launch = FileLaunch::read(file, kernel, &arguments.arguments, shape, *shared)?;
    let options = arguments.device.options()?;
    let (report, saves) = show::json::quietly(arguments.json, || launch.run(&options))?;
    saves.into_iter().try_for_each(|save| save())?;
    if arguments.json {
        show::json::print(&show::json::run(&report));
    } else {
        show::runs::print_launch(&report);
    }
    Ok(report.passed())
}

/// A launch of a PTX file, with its arguments' files read.
pub struct FileLaunch {
    ptx: Ptx,
    kernel: String,
    shape: Shape,
    arguments: Vec<LaunchArgument>,
}

impl FileLaunch {
    pub fn read(
        file: &Path,
        kernel: &str,
        arguments: &[String],
        shape: &ShapeFlags,
        shared_bytes: u32,
    ) -> Result<Self> {
        let ptx = Ptx::from_file(file)?;
        let (grid, block) = (
            shape.grid.unwrap_or(1.into()),
            shape.block.unwrap_or(1.into()),
        );
        let shape = Shape::new(grid, block).with_shared_bytes(shared_bytes);
        shape.check()?;
        let arguments: Vec<LaunchArgument> = arguments
            .iter()
            .map(|text| LaunchArgument::read(text))
            .collect::<Result<_>>()?;
        let mut saved: Vec<&Path> = vec![file];
        for path in arguments.iter().filter_map(LaunchArgument::saved_to) {
            if saved.contains(&path) {
                return Err(Error::BadInput(format!(
                    "{} is named twice, and one would overwrite the other: choose another name",
                    path.display()
                )));
            }
            saved.push(path);
        }
        Ok(Self {
            ptx,
            kernel: kernel.to_owned(),
            shape,
            arguments,
        })
    }

    /// Launches it. After a fault on the GPU, it is replayed on the simulator and nothing is saved.
    pub fn run(&self, options: &Options) -> Result<(RunReport, Vec<Save>)> {
        let device = Device::with_options(self.ptx.clone(), options)?;
        let signature = device.signature(&self.kernel)?;
        let (mut untyped, mut saves) = (Untyped::default(), Vec::new());
        if signature.parameters.len() == self.arguments.len() {
            for (argument, parameter) in self.arguments.iter().zip(&signature.parameters) {
                argument.check_kind(parameter)?;
            }
        }
        for argument in &self.arguments {
            saves.extend(argument.add_to(&mut untyped, &device)?);
        }
        let launched = device.launch_untyped(&self.kernel, self.shape, &untyped);
        let mut report = RunReport::new(&self.kernel, device.info(), device.take_outcomes());
        match launched {
            Ok(_) | Err(Error::Findings(_)) => Ok((report, saves)),
            Err(Error::Fault(code)) => {
                let mut on_simulator = options.clone();
                on_simulator.device = DeviceChoice::Sim;
                report.fault = Some(code);
                report.outcomes = self
                    .run(&on_simulator)
                    .map(|(replay, _)| replay.outcomes)
                    .unwrap_or_default();
                Ok((report, Vec::new()))
            }
            Err(error) => Err(error),
        }
    }
}
