//! Kernel tests as ordinary `#[test]`s.

use std::process::Command;

use crate::options::DEVICE_VARIABLE;
use crate::{Device, DeviceChoice, Error, Options, Ptx, Result};

/// Set in the process that runs one test on the GPU.
const ISOLATED_VARIABLE: &str = "WARPLAB_ISOLATED_TEST";

/// Runs the body of a `#[test]` on the simulator with every check, or on the GPU if
/// `WARPLAB_DEVICE=gpu`.
///
/// A faulting kernel breaks the GPU for its whole process, so there each test runs in a process of
/// its own. After a fault the body runs again on the simulator, which names the line.
///
/// # Panics
///
/// If the body fails, with the whole finding or the first mismatch.
#[track_caller]
pub fn test(ptx: Ptx, body: impl Fn(&Device) -> Result) {
    if let Err(message) = run(&ptx, &body) {
        panic!("\n{message}\n");
    }
}

fn run(ptx: &Ptx, body: &dyn Fn(&Device) -> Result) -> std::result::Result<(), String> {
    let on = |device: DeviceChoice| {
        let options = Options {
            device,
            ..Options::default()
        };
        body(&Device::with_options(ptx.clone(), &options)?)
    };
    let choice = DeviceChoice::from_environment().map_err(|error| error.to_string())?;
    if choice != DeviceChoice::Gpu {
        return on(DeviceChoice::Sim).map_err(|error| error.to_string());
    }
    let is_alone = [ISOLATED_VARIABLE, "NEXTEST"]
        .iter()
        .any(|v| std::env::var_os(v).is_some());
    let thread = std::thread::current();
    // The test runner names each thread after its test.
    if let Some(name) = thread.name().filter(|&name| !is_alone && name != "main") {
        return run_alone(name);
    }
    on(DeviceChoice::Gpu).map_err(|error| match error {
        Error::Fault(code) => {
            let replay = on(DeviceChoice::Sim).err();
            let found = replay.map_or("It found nothing.".to_owned(), |error| error.to_string());
            format!(
                "a kernel faulted on the GPU: {code}. The simulator ran the test again.\n{found}"
            )
        }
        Error::Mismatch(_) => format!(
            "{error}\nTo look for the cause, run this test again with {DEVICE_VARIABLE}=sim"
        ),
        other => other.to_string(),
    })
}

fn run_alone(test: &str) -> std::result::Result<(), String> {
    let output = std::env::current_exe()
        .and_then(|program| {
            Command::new(program)
                .args([test, "--exact", "--include-ignored", "--nocapture"])
                .env(ISOLATED_VARIABLE, "1")
                .output()
        })
        .map_err(|error| format!("cannot start a process for `{test}`: {error}"))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    if !printed.contains("running 1 test") {
        return Err(format!(
            "no test is named `{test}`: call `warplab_runtime::test` on the test's own thread"
        ));
    }
    print!("{printed}");
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}
