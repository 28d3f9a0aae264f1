//! Runs a case on the simulator.

use warplab_sim::{Kind, Launch, Machine, Module, Options, Severity};

use crate::{Case, Outcome, Result};

/// Every case is a correct program, so any error but a trap or an assertion is the simulator's.
pub fn run(case: &Case, options: &Options) -> Result<Outcome> {
    let mut machine = Machine::new();
    let module = machine.load(&Module::parse(&case.ptx)?)?;
    let mut output = vec![0; case.output_bytes()];
    let outputs = machine.allocate(output.len() as u64)?;
    machine.write(outputs, &output)?;
    let arguments = case.parameters(outputs, |bytes| {
        let address = machine.allocate(bytes.len() as u64)?;
        machine.write(address, bytes)?;
        Ok(address)
    })?;
    let launch = Launch {
        grid: case.grid,
        block: case.block,
        dynamic_shared_bytes: case.shared_bytes,
        arguments,
        buffers: Vec::new(),
    };
    let report = machine.launch(&module, &case.kernel, &launch, options)?;
    let mut errors = report.findings.iter().filter(|finding| finding.severity == Severity::Error);
    let failed = errors.clone().next().is_some();
    if let Some(finding) = errors.find(|finding| finding.kind != Kind::Panic) {
        return Err(format!("a false finding: {finding:?}").into());
    }
    if !failed {
        machine.read(outputs, &mut output)?;
    }
    Ok(Outcome { output, printed: report.printed, failed })
}
