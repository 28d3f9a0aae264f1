//! Runs a compiled answer at each of its exercise's sizes.

use std::fs;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use warplab_runtime::sim::Severity;
use warplab_runtime::{Device, DeviceChoice, Error, Options, Ptx, Result, render};

use crate::files::{self, cannot};
use crate::serve::{Failure, Server};
use crate::{Answer, Exercise, Verdict};

/// A twentieth of the simulator's own: no exercise is long, and an endless loop is named at once.
const STEP_LIMIT: u64 = 20_000_000;
const MAX_PRINTED_BYTES: usize = 16 << 10;

/// How to grade.
#[derive(Clone)]
pub struct Grading {
    /// The device. Its simulator's seed decides the inputs too.
    pub options: Options,
    /// One size, in place of the exercise's.
    pub size: Option<Vec<usize>>,
    /// For all sizes together. The step limit ends a kernel's endless loop long before.
    pub time_limit: Duration,
}

impl Grading {
    /// On the simulator, with every check.
    pub fn new(seed: u64) -> Self {
        let mut options = Options::default();
        (options.device, options.sim.seed) = (DeviceChoice::Sim, seed);
        Self {
            options,
            size: None,
            time_limit: Duration::from_secs(30),
        }
    }
}

/// A compiled answer.
#[derive(Clone)]
pub struct Program {
    exercise: Exercise,
    ptx: String,
    sources: Vec<(String, String)>,
    host: PathBuf,
    warnings: String,
}

/// The size that is being tried, and the process that tries it.
#[derive(Default)]
struct Running {
    size: String,
    child: Option<Child>,
    is_abandoned: bool,
}

impl Running {
    /// Says how the process ended.
    fn end(&mut self) -> String {
        let status = self.child.take().and_then(|mut child| {
            // It has often ended already.
            _ = child.kill();
            child.wait().ok()
        });
        status.map(|status| status.to_string()).unwrap_or_default()
    }
}

fn lock(running: &Mutex<Running>) -> MutexGuard<'_, Running> {
    running.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Program {
    pub(crate) fn new(
        exercise: &Exercise,
        answer: &Answer,
        ptx: String,
        host: PathBuf,
        warnings: String,
    ) -> Self {
        let named =
            |(name, text): (&str, &str)| (format!("{}/{name}", exercise.folder), text.to_owned());
        let sources = answer.files().map(named).collect();
        Self {
            exercise: exercise.clone(),
            ptx,
            sources,
            host,
            warnings,
        }
    }

    /// Writes it as `stem.ptx` and `stem.host`, for a machine with no toolchain.
    pub(crate) fn export(&self, stem: &Path) -> Result {
        files::write(&stem.with_extension("ptx"), &self.ptx)?;
        let host = stem.with_extension("host");
        fs::copy(&self.host, &host)
            .map(drop)
            .map_err(|error| cannot("write", &host, error))
    }

    pub(crate) fn import(exercise: &Exercise, answer: &Answer, stem: &Path) -> Result<Self> {
        let file = stem.with_extension("ptx");
        let ptx = fs::read_to_string(&file).map_err(|error| cannot("read", &file, error))?;
        Ok(Self::new(
            exercise,
            answer,
            ptx,
            stem.with_extension("host"),
            String::new(),
        ))
    }

    /// Grades it. An error is the machine's fault or the caller's, never the answer's.
    ///
    /// After a `time-limit`, a simulated launch may go on until this process ends.
    pub fn grade(self, grading: &Grading) -> Result<Verdict> {
        let (exercise, running) = (self.exercise.clone(), Arc::new(Mutex::default()));
        let (sender, verdicts) = mpsc::channel();
        let shared = (grading.clone(), Arc::clone(&running));
        // After the time limit, nobody listens.
        thread::spawn(move || _ = sender.send(self.try_sizes(&shared.0, &shared.1)));
        match verdicts.recv_timeout(grading.time_limit) {
            Ok(verdict) => verdict,
            Err(RecvTimeoutError::Timeout) => {
                let mut running = lock(&running);
                running.is_abandoned = true;
                running.end();
                let message = format!(
                    "it was stopped after {} s: look for a loop in the host code that never ends, or \
                     a launch that is far too large",
                    grading.time_limit.as_secs()
                );
                Ok(Verdict {
                    size: Some(running.size.clone()),
                    seed: Some(grading.options.sim.seed),
                    ..Verdict::failed(&exercise, "time-limit", message)
                })
            }
            Err(RecvTimeoutError::Disconnected) => {
                lock(&running).end();
                Err(Error::Unavailable(
                    "the grader failed, which is a bug in warplab".to_owned(),
                ))
            }
        }
    }

    fn try_sizes(&self, grading: &Grading, running: &Mutex<Running>) -> Result<Verdict> {
        let exercise = &self.exercise;
        let sizes = match &grading.size {
            Some(size) if size.len() != exercise.sizes[0].len() => {
                return Err(Error::BadInput(format!(
                    "the size of `{}` is written as in {}",
                    exercise.name(),
                    spelled(&exercise.sizes[exercise.sizes.len() - 1])
                )));
            }
            Some(size) => std::slice::from_ref(size),
            None => &exercise.sizes,
        };
        let mut options = grading.options.clone();
        (options.keep_outcomes, options.quiet) = (true, true);
        options.sim.step_limit.get_or_insert(STEP_LIMIT);
        let ptx = Ptx::with_sources(format!("{}.ptx", exercise.folder), &self.ptx, &self.sources);
        let device = Device::with_options(ptx, &options)?;

        // A wrong result at any size matters more than a cost, and a cost says most at the largest.
        let (mut verdict, mut warning, mut too_slow) = (Verdict::default(), None, None);
        for size in sizes {
            verdict = self.try_size(&device, size, options.sim.seed, running)?;
            match verdict.reason.as_deref() {
                Some("too-slow") => too_slow = Some(verdict.clone()),
                Some(_) => break,
                None => {}
            }
            warning = warning.or_else(|| first_warning(&verdict));
        }
        if let Some(too_slow) = too_slow.filter(|_| verdict.passed) {
            verdict = too_slow;
        }
        let warnings = format!("{}\n\n{}", self.warnings, warning.unwrap_or_default());
        verdict.warnings = warnings.trim().to_owned();
        Ok(verdict)
    }

    fn try_size(
        &self,
        device: &Device,
        size: &[usize],
        seed: u64,
        running: &Mutex<Running>,
    ) -> Result<Verdict> {
        let cannot_run = |error| Error::Unavailable(cannot("run", &self.host, error).to_string());
        let (mut requests, request_end) = io::pipe().map_err(cannot_run)?;
        let (reply_end, mut replies) = io::pipe().map_err(cannot_run)?;
        let (chatter, chatter_end) = io::pipe().map_err(cannot_run)?;
        {
            let mut running = lock(running);
            if running.is_abandoned {
                return Ok(Verdict::default());
            }
            let mix = |seed: u64, &extent: &usize| seed.wrapping_mul(1_000_003) ^ extent as u64;
            let child = Command::new(&self.host)
                .arg(size.iter().fold(seed, mix).to_string())
                .args(size.iter().map(usize::to_string))
                .env("RUST_BACKTRACE", "0")
                .stdin(Stdio::from(reply_end))
                .stdout(request_end)
                .stderr(chatter_end)
                .spawn();
            (running.size, running.child) = (spelled(size), Some(child.map_err(cannot_run)?));
        }
        let chatter = thread::spawn(move || start_of(chatter));
        let mut server = Server::new(device);
        let ending = server.serve(&mut BufReader::new(&mut requests), &mut replies);
        let status = lock(running).end();
        let mut printed = chatter.join().unwrap_or_default();

        let failure = match ending {
            Some(ending) => ending.err(),
            None => {
                let said = std::mem::take(&mut printed);
                let said = said
                    .split("note: run with `RUST_BACKTRACE")
                    .next()
                    .unwrap_or_default();
                let message = format!("the host code ended early ({status})\n{said}");
                Some(Failure::new("crash", message.trim_end()))
            }
        };
        printed += &start_of(server.printed().as_bytes());
        let (reason, message) = failure
            .map(|failure| (failure.reason, failure.message))
            .unzip();
        Ok(Verdict {
            exercise: self.exercise.name().to_owned(),
            passed: reason.is_none(),
            reason,
            message: message.unwrap_or_default(),
            device: Some(device.info().kind()),
            size: Some(spelled(size)),
            seed: Some(seed),
            costs: server.costs,
            warnings: String::new(),
            printed,
            launches: server.launches,
        })
    }
}

fn first_warning(verdict: &Verdict) -> Option<String> {
    verdict.launches.iter().find_map(|launch| {
        let warning = launch
            .findings()
            .iter()
            .find(|f| f.severity == Severity::Warning)?;
        Some(render(warning, &launch.sources, false))
    })
}

/// Reads to the end, so that the writer never waits, and keeps only the start.
fn start_of(mut text: impl Read) -> String {
    let mut start = Vec::new();
    // What cannot be read is only the learner's own chatter.
    _ = text
        .by_ref()
        .take(MAX_PRINTED_BYTES as u64)
        .read_to_end(&mut start);
    _ = io::copy(&mut text, &mut io::sink());
    String::from_utf8_lossy(&start).into_owned()
}

fn spelled(size: &[usize]) -> String {
    size.iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join("x")
}
