//! A GPU or the simulator, with the kernels that it can launch.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use warplab_device::Constant;

use crate::backend::{self, Backend};
use crate::costs::CountersWanted;
use crate::grading::Ledger;
use crate::ordering::{Clock, MAIN_STREAM, lock};
use crate::ptx::Module;
use crate::recording::Recorder;
use crate::sim::Signature;
use crate::stream::StreamState;
use crate::{
    Arguments, Buffer, DeviceChoice, DeviceInfo, Error, Extents, Kernel, Options, Outcome, Pinned,
    Plain, Ptx, Result, Shape, Stream, Untyped, bytes,
};

struct Shared {
    main_stream: Arc<StreamState>,
    backend: Arc<dyn Backend>,
    ptx: Ptx,
    modules: Vec<Module>,
    /// The module of each kernel that has been looked up.
    homes: Mutex<HashMap<String, usize>>,
    host_clock: Mutex<Clock>,
    streams_made: AtomicUsize,
    outcomes: Option<Mutex<Vec<Outcome>>>,
    recorder: Option<Recorder>,
    quiet: bool,
    counters_wanted: Option<CountersWanted>,
    seed_matters: AtomicBool,
    sim_options: crate::sim::Options,
    ledger: Option<Arc<Ledger>>,
}

/// A GPU or the simulator. Its own calls return when their work is done; a [`Stream`]'s do not.
///
/// A clone is another handle to the same device.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

impl Device {
    /// Opens the device that `WARPLAB_DEVICE` names: by default a GPU, or else the simulator.
    pub fn open(ptx: Ptx) -> Result<Self> {
        let options = Options {
            device: DeviceChoice::from_environment()?,
            ..Options::default()
        };
        Self::with_options(ptx, &options)
    }

    /// Opens the device that `options` names.
    pub fn with_options(ptx: Ptx, options: &Options) -> Result<Self> {
        let recorder = Recorder::from_environment()?.filter(|_| !options.is_replay);
        let options = &recorder
            .as_ref()
            .map_or_else(|| options.clone(), |r| r.applied_to(options));
        let backend = backend::open(options)?;
        Ok(Self(Arc::new(Shared {
            main_stream: stream_state(&backend, MAIN_STREAM)?,
            backend,
            modules: ptx.modules(),
            homes: Mutex::default(),
            ptx,
            host_clock: Mutex::default(),
            streams_made: AtomicUsize::new(1),
            outcomes: options.keep_outcomes.then(Mutex::default),
            recorder,
            quiet: options.quiet,
            counters_wanted: options.counters_wanted.clone(),
            seed_matters: AtomicBool::new(false),
            sim_options: options.sim.clone(),
            ledger: options.ledger.clone(),
        })))
    }

    /// Its name and limits.
    pub fn info(&self) -> &DeviceInfo {
        self.0.backend.info()
    }

    /// How much more it can allocate. For the simulator, that is the host's free memory.
    pub fn free_bytes(&self) -> Result<u64> {
        self.0.backend.free_bytes()
    }

    /// How closely it watches each launch, if it is the simulator.
    pub fn sim_options(&self) -> &crate::sim::Options {
        &self.0.sim_options
    }

    /// Copies `values` to a new buffer.
    #[track_caller]
    pub fn upload<T: Plain>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.uninitialized(values.len())?;
        buffer.upload(values)?;
        Ok(buffer)
    }

    /// A buffer that the next kernel to write it must fill completely.
    ///
    /// It starts poisoned, with NaN in floats, so that a missed element fails the comparison.
    #[track_caller]
    pub fn output<T: Plain>(&self, extents: impl Extents) -> Result<Buffer<T>> {
        let mut buffer = self.uninitialized(extents)?;
        buffer.window.awaits_output = true;
        Ok(buffer)
    }

    /// A poisoned buffer that kernels may fill bit by bit, but must write before they read.
    #[track_caller]
    pub fn uninitialized<T: Plain>(&self, extents: impl Extents) -> Result<Buffer<T>> {
        Buffer::allocate(self, extents.into_extents())
    }

    /// A buffer of zeros.
    #[track_caller]
    pub fn zeroed<T: Plain>(&self, extents: impl Extents) -> Result<Buffer<T>> {
        let (mut buffer, stream) = (self.uninitialized(extents)?, self.main_stream());
        // This is part of allocating, which is no link in a chain of work.
        stream.zero_as_work(&mut buffer, 0)?;
        stream.synchronize()?;
        Ok(buffer)
    }

    /// Copies `values` to page-locked host memory, for a stream's copies.
    #[track_caller]
    pub fn pinned<T: Plain>(&self, values: &[T]) -> Result<Pinned<T>> {
        Pinned::new(self, values)
    }

    /// Sets a value in constant memory, after waiting for the kernels that may be reading it.
    #[track_caller]
    pub fn set_constant<T: Plain>(&self, constant: &Constant<T>, value: &T) -> Result {
        let value = bytes::of(std::slice::from_ref(value));
        self.noted(self.set_constant_untyped(constant.name(), &value))
    }

    /// Sets a value in constant memory whose name and type are known only at run time.
    pub fn set_constant_untyped(&self, name: &str, value: &[u8]) -> Result {
        let mut found = false;
        for module in self.0.modules.iter().filter(|m| m.text.contains(name)) {
            let parsed = module.parsed()?;
            if let Some(symbol) = parsed.variable_symbol(name) {
                found = true;
                if self.info().loads(parsed.target()) {
                    self.0.backend.set_variable(module, symbol, value)?;
                }
            }
        }
        found.then_some(()).ok_or_else(|| {
            Error::BadInput(format!(
                "no kernel reads the constant `{name}`, so it is not in the PTX"
            ))
        })
    }

    /// A new stream.
    #[track_caller]
    pub fn stream(&self) -> Result<Stream> {
        self.charge(0)?;
        let number = self.0.streams_made.fetch_add(1, Ordering::Relaxed);
        Ok(Stream {
            state: stream_state(&self.0.backend, number)?,
            device: self.clone(),
        })
    }

    /// Launches a kernel, and waits for it. On the simulator, a bug in the kernel is an error.
    #[track_caller]
    pub fn launch<P>(
        &self,
        kernel: Kernel<P>,
        shape: Shape,
        arguments: impl Arguments<P>,
    ) -> Result<Outcome> {
        self.launch_untyped(kernel.name(), shape, &self.noted(arguments.into_untyped())?)
    }

    /// Launches a kernel whose signature is known only at run time, and waits for it.
    ///
    /// A CUDA C++ kernel answers to its symbol, and to its name in the source if no other has it.
    #[track_caller]
    pub fn launch_untyped(
        &self,
        kernel: &str,
        shape: Shape,
        arguments: &Untyped,
    ) -> Result<Outcome> {
        self.main_stream().run(kernel, shape, arguments, true)
    }

    /// The PTX parameters and the resources of a kernel.
    pub fn signature(&self, kernel: &str) -> Result<Signature> {
        Ok(self.find_kernel(kernel)?.1)
    }

    /// Fails, with the reason, if the kernel needs a newer GPU than this one.
    pub fn check_supports(&self, kernel: &str) -> Result {
        let (module, signature) = self.find_kernel(kernel)?;
        let (kernel, needed) = (signature.name, module.parsed()?.target());
        let info = self.info();
        if info.loads(needed) {
            return Ok(());
        }
        let (name, step) = match info.gpu {
            Some(_) => (&*info.name, "the simulator can run it"),
            None => (
                "simulated card",
                "compile it for an older card, or choose the device `sim`",
            ),
        };
        let dotted = |compute: u32| format!("{}.{}", compute / 10, compute % 10);
        Err(Error::Unavailable(format!(
            "`{kernel}` needs compute capability {}, and the {name} has {}: {step}",
            dotted(needed),
            dotted(info.compute)
        )))
    }

    /// The outcomes of the launches since the last call, with [`Options::keep_outcomes`].
    pub fn take_outcomes(&self) -> Vec<Outcome> {
        let kept = self.0.outcomes.as_ref();
        kept.map(|outcomes| std::mem::take(&mut *lock(outcomes)))
            .unwrap_or_default()
    }

    pub(crate) fn ledger(&self) -> Option<&Ledger> {
        self.0.ledger.as_deref()
    }

    /// Shows a call's error to the grader, if there is one, before the caller can drop it.
    #[track_caller]
    pub(crate) fn noted<T>(&self, result: Result<T>) -> Result<T> {
        if let (Some(ledger), Err(error)) = (self.ledger(), &result) {
            ledger.note_error(error);
        }
        result
    }

    /// Counts a new buffer, stream or event against the grader's limits, if there are any.
    #[track_caller]
    pub(crate) fn charge(&self, bytes: usize) -> Result {
        self.noted(self.ledger().map_or(Ok(()), |ledger| ledger.charge(bytes)))
    }

    pub(crate) fn find_kernel(&self, kernel: &str) -> Result<(&Module, Signature)> {
        let modules = &self.0.modules;
        let mut homes = lock(&self.0.homes);
        // A search of the text saves parsing every module at each start.
        let entry = format!(".entry {kernel}(");
        let likely = (0..modules.len()).filter(|&index| modules[index].text.contains(&entry));
        let known = homes.get(kernel).copied();
        let mut names: Vec<&str> = Vec::new();
        for index in known.into_iter().chain(likely).chain(0..modules.len()) {
            let parsed = modules[index].parsed()?;
            if let Some(signature) = parsed.signature(kernel) {
                homes.insert(kernel.to_owned(), index);
                return Ok((&modules[index], signature));
            }
            parsed.check_unambiguous(kernel)?;
            names.extend(parsed.source_names());
        }
        let others = match names.as_slice() {
            [] => "it has no kernels at all".to_owned(),
            names => format!("choose one of {}", names.join(", ")),
        };
        Err(Error::BadInput(format!(
            "the PTX has no kernel `{kernel}`: {others}"
        )))
    }

    /// Keeps or prints what a launch gave, and turns its errors into the caller's.
    pub(crate) fn conclude(&self, outcome: Outcome) -> Result<Outcome> {
        (self.0.seed_matters).fetch_or(outcome.report.seed_matters, Ordering::Relaxed);
        if !self.0.quiet {
            print!("{}", crate::printable(&outcome.report.printed));
        }
        if let Some(recorder) = &self.0.recorder {
            recorder.record(&outcome)?;
        }
        if let Some(outcomes) = &self.0.outcomes {
            lock(outcomes).push(outcome.clone());
        } else if outcome.passed() && !outcome.findings().is_empty() {
            eprintln!("{}", outcome.rendered_findings());
        }
        if outcome.passed() {
            Ok(outcome)
        } else {
            Err(Error::Findings(Box::new(outcome)))
        }
    }

    /// Whether a launch so far could go differently with another seed. A watcher fixes the seed.
    pub(crate) fn seed_matters(&self) -> bool {
        self.0.recorder.is_none() && self.0.seed_matters.load(Ordering::Relaxed)
    }

    pub(crate) fn check_owns(&self, owner: &Device) -> Result {
        Arc::ptr_eq(&self.0, &owner.0).then_some(()).ok_or_else(|| {
            Error::BadInput("this belongs to another `Device`: open one, and clone it".to_owned())
        })
    }

    pub(crate) fn main_stream(&self) -> Stream {
        Stream {
            state: self.0.main_stream.clone(),
            device: self.clone(),
        }
    }

    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.0.backend
    }

    pub(crate) fn ptx(&self) -> &Ptx {
        &self.0.ptx
    }

    pub(crate) fn host_clock(&self) -> MutexGuard<'_, Clock> {
        lock(&self.0.host_clock)
    }

    pub(crate) fn counters_wanted(&self) -> Option<CountersWanted> {
        self.0.counters_wanted.clone()
    }

    pub(crate) fn waits_for_launches(&self) -> bool {
        self.0.outcomes.is_some() || self.0.recorder.is_some()
    }
}

fn stream_state(backend: &Arc<dyn Backend>, number: usize) -> Result<Arc<StreamState>> {
    Ok(Arc::new(StreamState {
        number,
        queue: backend.clone().queue()?,
        clock: Mutex::default(),
    }))
}
