//! What the probe prints with the simulator as its driver.

use std::process::Command;

use warplab_libcuda::{Server, Settings};

fn on_the_simulator() -> String {
    let mut probe = Command::new(env!("CARGO_BIN_EXE_warplab-probe"));
    let _server = Server::start(&mut probe, Settings::default(), drop).unwrap();
    let output = probe.output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{printed}{errors}");
    printed
}

/// To record them again, run `cargo run -p warplab-probe > tests/driver/gpu.txt` on an H100 or an H200.
#[test]
fn its_answers_are_those_of_nvidias_driver() {
    let (recorded, ours) = (include_str!("../gpu.txt"), on_the_simulator());
    let pairs = recorded.lines().zip(ours.lines());
    let differences = pairs.filter(|(gpu, sim)| gpu != sim);
    let differences = Vec::from_iter(differences.map(|(gpu, sim)| format!("gpu {gpu}\nsim {sim}")));
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert_eq!(recorded.lines().count(), ours.lines().count());
}
