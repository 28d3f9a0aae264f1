//! What a graded device notes of the calls that it gets, and the limits that it puts on them.

use std::panic::{self, Location as Caller};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use thousands::Separable;

use super::{Cost, Failure, Launch, Uncounted, provenance};
use crate::ordering::lock;
use crate::sim::{Kind, Severity};
use crate::{Device, Error, Outcome, Plain, Result, Shape, Stream, Untyped};

/// For one size. No exercise comes near, and a loop that allocates or launches for ever meets them.
const MAX_BYTES: usize = 512 << 20;
const MAX_LAUNCHES: usize = 2000;
const MAX_HANDLES: usize = 100_000;
const MAX_KEPT_UPLOAD_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct Ledger(Mutex<Entries>);

/// What one trial has made and done.
#[derive(Default)]
pub(super) struct Entries {
    /// Replaces what kernels write with a marker, and looks for that in place of the right result.
    marks: bool,
    /// The first element of a result that lacked the marker.
    pub unmarked: Option<usize>,
    bytes: usize,
    handles: usize,
    /// What has been uploaded, or pinned for that.
    pub uploaded: Vec<Vec<u8>>,
    uploaded_bytes: usize,
    /// The elements that the answer has downloaded.
    pub downloaded: usize,
    pub launches: Vec<Launch>,
    pub outcomes: Vec<Outcome>,
    pub costs: Vec<Cost>,
    /// Clocks run on from one trial to the next, so a chain is measured from `earlier_chain`.
    pub longest_chain: usize,
    pub earlier_chain: usize,
    /// It stands whatever the answer does afterwards.
    pub failure: Option<Failure>,
    /// The message of the last call that was refused, and its caller.
    pub refusal: Option<(String, &'static Caller<'static>)>,
}

fn over_limit(limit: usize, what: &str) -> Error {
    let limit = limit.separate_with_commas();
    Error::BadInput(format!(
        "an exercise may use at most {limit} {what}: look for a loop that does not end, or a wrong size"
    ))
}

/// Whether the call at hand is made by `check.rs`, and not by the answer.
#[track_caller]
fn is_checks_call() -> bool {
    Path::new(Caller::caller().file()).ends_with("check.rs")
}

/// The simulator only warns where racing threads store one value. In an exercise, that is an error.
fn refuse_races(mut launch: Outcome) -> Result<Outcome> {
    let findings = &mut launch.report.findings;
    let Some(race) = findings.iter().position(|f| f.kind == Kind::DataRace) else {
        return Ok(launch);
    };
    findings.swap(0, race);
    findings[0].severity = Severity::Error;
    Err(Error::Findings(Box::new(launch)))
}

impl Ledger {
    pub(super) fn entries(&self) -> MutexGuard<'_, Entries> {
        lock(&self.0)
    }

    pub(super) fn start_trial(&self, device: &Device, marks: bool) {
        self.wait_for_all(device);
        let mut entries = self.entries();
        *entries = Entries {
            marks,
            longest_chain: entries.longest_chain,
            earlier_chain: entries.longest_chain,
            ..Entries::default()
        };
    }

    /// The first failure is the verdict.
    pub(super) fn fail(&self, failure: Failure) {
        self.entries().failure.get_or_insert(failure);
    }

    /// Ends the trial here.
    pub(super) fn stop(&self, failure: Failure) -> ! {
        self.fail(failure);
        panic::resume_unwind(Box::new(()))
    }

    /// An answer may mend a call that was refused. It may not hide a finding or a fault.
    #[track_caller]
    pub fn note_error(&self, error: &Error) {
        match error {
            Error::BadInput(message) => {
                self.entries().refusal = Some((message.clone(), Caller::caller()));
            }
            _ => self.stop(Failure::of(error)),
        }
    }

    pub fn charge(&self, bytes: usize) -> Result {
        let mut entries = self.entries();
        entries.bytes = entries.bytes.saturating_add(bytes);
        entries.handles += 1;
        if bytes > 0 && entries.bytes > MAX_BYTES {
            return Err(over_limit(MAX_BYTES, "bytes of buffers"));
        }
        if entries.handles > MAX_HANDLES {
            return Err(over_limit(MAX_HANDLES, "buffers, streams and events"));
        }
        Ok(())
    }

    pub fn note_upload(&self, bytes: &[u8]) {
        let mut entries = self.entries();
        entries.uploaded_bytes += bytes.len();
        if !bytes.is_empty() && entries.uploaded_bytes <= MAX_KEPT_UPLOAD_BYTES {
            entries.uploaded.push(bytes.to_vec());
        }
    }

    #[track_caller]
    pub fn note_download(&self, elements: usize) {
        if !is_checks_call() {
            self.entries().downloaded += elements;
        }
    }

    /// # Safety
    ///
    /// A copy from a device must have filled the `len` elements at `start`.
    pub unsafe fn mend_bools<T: Plain>(&self, start: *mut u8, len: usize) {
        if T::HAS_BOOLS && self.entries().marks {
            // SAFETY: the caller's promise.
            unsafe { provenance::mend_bools::<T>(start, len) }
        }
    }

    pub fn note_chain(&self, bytes: usize) {
        let mut entries = self.entries();
        entries.longest_chain = entries.longest_chain.max(bytes);
    }

    /// Puts the host's next work after the longest chain so far.
    pub fn wait_for_all(&self, device: &Device) {
        let longest = self.entries().longest_chain;
        let mut host = device.host_clock();
        host.chain = host.chain.max(longest);
    }

    /// Whether this trial marks. If so, every comparison passes, so that an answer which makes one
    /// for itself goes on to its result.
    #[track_caller]
    pub fn look_for_marker<T: Plain>(&self, result: &[T]) -> bool {
        let mut entries = self.entries();
        if entries.marks && is_checks_call() && entries.unmarked.is_none() {
            entries.unmarked = provenance::first_unmarked(result);
        }
        entries.marks
    }

    #[track_caller]
    pub fn launch(
        &self,
        stream: &Stream,
        kernel: &str,
        shape: Shape,
        arguments: &Untyped,
        wait: bool,
    ) -> Result<Outcome> {
        if self.entries().outcomes.len() >= MAX_LAUNCHES {
            return Err(over_limit(MAX_LAUNCHES, "launches"));
        }
        let _devices_own = Uncounted::start();
        let launched = (stream.carry_out(kernel, shape, arguments, wait)).and_then(refuse_races);
        // The answer could take the device's own copies, so the ledger keeps others.
        stream.device.take_outcomes();
        match &launched {
            Ok(outcome) => self.entries().outcomes.push(outcome.clone()),
            Err(Error::Findings(outcome)) => self.entries().outcomes.push(*outcome.clone()),
            Err(_) => {}
        }
        let outcome = launched?;
        let fixed = stream.device.signature(kernel)?.static_shared_bytes as usize;
        self.entries().launches.push(Launch {
            shape,
            shared_bytes: fixed + shape.shared_bytes as usize,
            on_stream: !wait,
        });
        if self.entries().marks {
            mark_written(stream, &outcome)?;
        }
        Ok(outcome)
    }
}

/// Puts the marker wherever a launch wrote.
fn mark_written(stream: &Stream, launch: &Outcome) -> Result {
    let queue = &stream.state.queue;
    for addresses in launch.report.usage.iter().flat_map(|usage| &usage.written) {
        let marker = vec![provenance::MARKER; (addresses.end - addresses.start) as usize];
        // SAFETY: `marker` outlives the wait below.
        unsafe { queue.upload(marker.as_ptr(), addresses.start, marker.len())? };
        queue.synchronize()?;
    }
    Ok(())
}
