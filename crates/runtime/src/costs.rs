//! Checks of what a launch cost, each of which names the lines that fail it.

use crate::sim::{Counters, LineProfile};
use crate::{DeviceKind, Error, Outcome, Result};

/// Only the simulator counts. On a GPU these checks print that they were skipped, and pass.
///
/// ```
/// # use {kernels::vector_add::vector_add, warplab_runtime::*};
/// # const PTX: Ptx = Ptx::embedded(
/// #     &[("vector_add.ptx", include_str!("../../../kernels/ptx/vector_add.ptx"))], &[]);
/// test(PTX, |device| {
///     let (a, mut c) = (device.zeroed(256)?, device.output(256)?);
///     let outcome = device.launch(vector_add, Shape::new(1, 256), (&a, &a, &mut c))?;
///     outcome.check_no_bank_conflicts()?;
///     outcome.check_sectors_per_request(4.0)?;
///     outcome.check_each_line("no local memory", |line| line.local_store_bytes == 0)
/// });
/// ```
impl Outcome {
    /// Fails if an access to shared memory has a bank conflict.
    pub fn check_no_bank_conflicts(&self) -> Result {
        self.check_lines("no bank conflicts", &|line| {
            let conflicts = line.shared_load_conflicts + line.shared_store_conflicts;
            (conflicts > 0).then(|| format!("has {}-way conflicts", line.shared_worst_ways))
        })
    }

    /// Fails if a line's global loads, or its stores, touch more 32-byte sectors a request on average.
    ///
    /// A warp that reads 32 neighbouring `f32`s from an aligned address touches 4.
    pub fn check_sectors_per_request(&self, at_most: f64) -> Result {
        self.check_lines(&format!("at most {at_most} sectors a request"), &|line| {
            [
                ("loads", line.global_load_sectors, line.global_load_requests),
                (
                    "stores",
                    line.global_store_sectors,
                    line.global_store_requests,
                ),
            ]
            .into_iter()
            .filter(|&(_, _, requests)| requests > 0)
            .map(|(verb, sectors, requests)| (verb, sectors as f64 / requests as f64))
            .find(|(_, each)| !(0.0..=at_most).contains(each))
            .map(|(verb, each)| format!("{verb} {each:.2} sectors a request"))
        })
    }

    /// Fails unless `holds` is true of each source line's counters. The message says `expected`.
    pub fn check_each_line(&self, expected: &str, holds: impl Fn(&Counters) -> bool) -> Result {
        self.check_lines(expected, &|line| {
            (!holds(line)).then(|| "does not keep to that".to_owned())
        })
    }

    fn check_lines(&self, expected: &str, fault: &dyn Fn(&Counters) -> Option<String>) -> Result {
        if self.device == DeviceKind::Gpu {
            eprintln!("note: \"{expected}\" was not checked, since only the simulator counts");
            return Ok(());
        }
        if self.counters().is_none() {
            return Err(Error::BadInput(format!(
                "\"{expected}\" needs counters: open the simulator without `no_check`"
            )));
        }
        let describe = |line: &LineProfile| {
            let (fault, at) = (fault(&line.counters)?, &line.location);
            let mut lines = self.sources.text(at).unwrap_or_default().lines();
            let code = lines.nth((at.line as usize).saturating_sub(1));
            let (file, code) = (self.sources.file_name(at), code.unwrap_or_default().trim());
            Some(format!("\n  --> {file}:{} {fault}\n      {code}", at.line))
        };
        match String::from_iter(self.report.lines.iter().filter_map(describe)) {
            faults if faults.is_empty() => Ok(()),
            faults => Err(Error::Failed(format!(
                "expected {expected} in `{}`{faults}",
                self.kernel
            ))),
        }
    }
}
