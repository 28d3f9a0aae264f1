//! `--json`: one document on standard output, and nothing else there.

use std::io::Write;

use serde_json::{Value, json};
use warplab_runtime::sim::Finding;
use warplab_runtime::{Result, Sources};

use super::milliseconds;
use crate::report::RunReport;

pub fn print(document: &Value) {
    anstream::println!("{document:#}");
}

pub fn print_runs(runs: impl Iterator<Item = Value>) {
    print(&json!({ "runs": runs.collect::<Vec<Value>>() }));
}

pub fn run(report: &RunReport) -> Value {
    let (problem, checked) = (report.problem.as_ref(), report.checked());
    let findings = report
        .findings()
        .map(|(found, sources)| finding(found, sources));
    let printed = report
        .outcomes
        .iter()
        .map(|outcome| outcome.report.printed.as_str());
    json!({
        "kernel": report.kernel,
        "device": report.device.kind(),
        "device_name": report.device.name,
        "passed": report.passed(),
        "skipped": report.skipped,
        "fault": report.fault,
        "size": problem.map(|problem| problem.size.to_string()),
        "grid": report.shape().map(|shape| shape.grid),
        "block": report.shape().map(|shape| shape.block),
        "launches": report.outcomes.len(),
        "idle_threads": problem.map(|problem| problem.idle_threads),
        "largest_error": checked.map(|checked| checked.comparison.largest_error),
        "mismatch": checked.and_then(|checked| checked.comparison.mismatch.as_ref()),
        "kernel_ms": report.time().map(milliseconds),
        "reference_ms": checked.map(|checked| milliseconds(checked.reference_time)),
        "gigabytes_per_second": report.gigabytes_per_second(),
        "findings": findings.collect::<Vec<Value>>(),
        "counters": report.counters(),
        "occupancy": report.outcomes.first().and_then(|outcome| outcome.occupancy.as_ref()),
        "printed": printed.collect::<String>(),
    })
}

pub fn finding(finding: &Finding, sources: &Sources) -> Value {
    let mut value = json!(finding);
    for (index, label) in finding.labels.iter().enumerate() {
        value["labels"][index]["file"] = json!(sources.file_name(&label.location));
    }
    let main_place = value["labels"][0].clone();
    for field in ["file", "line", "column", "block", "thread"] {
        value[field] = main_place[field].clone();
    }
    value
}

/// With `json`, sends what kernels print to standard error while `work` runs.
///
/// A GPU's driver prints from C, so the descriptor itself must move.
pub fn quietly<T>(json: bool, work: impl FnOnce() -> Result<T>) -> Result<T> {
    const STDOUT: i32 = 1;
    const STDERR: i32 = 2;
    if !json {
        return work();
    }
    // SAFETY: only the standard descriptors are copied, and they are put back below.
    let saved = unsafe {
        let saved = libc::dup(STDOUT);
        libc::dup2(STDERR, STDOUT);
        saved
    };
    let result = work();
    // What cannot be flushed is only a kernel's own chatter.
    let _ = std::io::stdout().flush();
    // SAFETY: as above; a null stream means every stream.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::dup2(saved, STDOUT);
        libc::close(saved);
    }
    result
}
