//! `warplab doctor`: what this machine has, and what to do next.

use clap::Args;
use indicatif::HumanBytes;
use serde_json::json;
use warplab_runtime::{Device, DeviceChoice, DeviceInfo, Dims, Options, Result, Shape};

use crate::failure::Verdict;
use crate::{PTX, show};

#[derive(Args)]
pub struct Arguments {
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Verdict {
    let (gpu, simulator) = (open(DeviceChoice::Gpu), open(DeviceChoice::Sim)?);
    let toolchain = warplab_toolchain::status();
    let mut next = vec![match gpu {
        Ok(_) => "`warplab run` checks every kernel on the GPU.".to_owned(),
        Err(_) => {
            "`warplab run` checks every kernel on the simulator, which needs no GPU.".to_owned()
        }
    }];
    match &toolchain {
        Ok(status) if status.installed => {}
        Ok(status) => {
            next.push("To edit kernels, install their compiler with `warplab setup`.".to_owned());
            next.extend((status.other_versions.iter()).map(|note| format!("Note: {note}.")));
            next.extend(
                status
                    .missing
                    .iter()
                    .map(|missing| format!("Before that: {missing}")),
            );
        }
        Err(error) => next.push(format!("To edit kernels: {error}")),
    }

    if arguments.json {
        let status = toolchain.as_ref().ok();
        show::json::print(&json!({
            "version": env!("CARGO_PKG_VERSION"),
            "gpu": gpu.as_ref().ok(),
            "gpu_problem": gpu.as_ref().err().map(ToString::to_string),
            "simulator": simulator,
            "toolchain": {
                "installed": status.is_some_and(|status| status.installed),
                "folder": status.map(|status| status.folder.display().to_string()),
            },
            "next": next,
        }));
        return Ok(true);
    }

    println!("warplab    {}", env!("CARGO_PKG_VERSION"));
    match &gpu {
        Ok(info) => print_gpu(info),
        Err(error) => println!("GPU        none: {error}"),
    }
    println!("simulator  ready");
    println!(
        "limits     {} threads a block, in a block of up to {}; a grid of up to {}; {} of shared memory",
        Shape::MAX_THREADS,
        Dims(Shape::MAX_BLOCK),
        Dims(Shape::MAX_GRID),
        HumanBytes(gpu.unwrap_or(simulator).max_shared_bytes),
    );
    match toolchain {
        Ok(status) if status.installed => {
            println!("toolchain  installed in {}", status.folder.display())
        }
        _ => println!("toolchain  not installed; only editing a kernel needs it"),
    }
    println!("\n{}", next.join("\n"));
    Ok(true)
}

fn open(device: DeviceChoice) -> Result<DeviceInfo> {
    let mut options = Options::default();
    options.device = device;
    Ok(Device::with_options(PTX, &options)?.info().clone())
}

fn print_gpu(info: &DeviceInfo) {
    let Some(gpu) = &info.gpu else { return };
    println!(
        "GPU        {}: compute capability {}.{}, {} multiprocessors, {} of memory, {} of L2",
        info.name,
        info.compute / 10,
        info.compute % 10,
        info.multiprocessors,
        HumanBytes(gpu.memory_bytes),
        HumanBytes(gpu.l2_bytes),
    );
    let [major, minor] = gpu.driver_cuda_version;
    let advice = match gpu.driver_cuda_version < [12, 2] {
        true => ", which is too old for PTX 8.2: update to driver 535 or later",
        false => "",
    };
    println!("driver     CUDA {major}.{minor}{advice}");
}
