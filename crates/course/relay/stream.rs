//! Streams and events, and how much of their work could overlap.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use crate::arguments::Untyped;
use crate::grading::{LAUNCHES, Launch};
use crate::link::{call, numbers};
use crate::{Arguments, Buffer, Kernel, Pinned, Plain, Result, Shape};

/// A queue of copies and launches.
#[derive(Clone)]
pub struct Stream(usize);

/// A point in a stream's work.
pub struct Event {
    number: usize,
    chain: usize,
}

/// The stream behind a device's own calls. The host waits for each, so its chain is the host's.
pub const MAIN: Stream = Stream(0);

/// For each stream, the bytes of work that must end, one piece after another, before it is idle.
static CHAINS: Mutex<Option<BTreeMap<usize, usize>>> = Mutex::new(None);

fn with_chains<T>(work: impl FnOnce(&mut BTreeMap<usize, usize>) -> T) -> T {
    work(CHAINS.lock().unwrap().get_or_insert_with(BTreeMap::new))
}

pub fn longest_chain() -> usize {
    with_chains(|chains| chains.values().copied().max().unwrap_or(0))
}

pub fn wait_for_all() {
    MAIN.hold_until(longest_chain());
}

impl Stream {
    #[track_caller]
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(call("stream", numbers(&[]))?.take_array::<1>()[0]))
    }

    fn chain(&self) -> usize {
        with_chains(|chains| {
            chains
                .get(&self.0)
                .max(chains.get(&MAIN.0))
                .copied()
                .unwrap_or(0)
        })
    }

    fn hold_until(&self, chain: usize) {
        let chain = chain.max(self.chain());
        with_chains(|chains| chains.insert(self.0, chain));
    }

    pub(crate) fn note_work(&self, bytes: usize) {
        self.hold_until(self.chain() + bytes);
    }

    #[track_caller]
    fn queue(&self, operation: &str, operands: &[usize], bytes: usize) -> Result {
        self.note_work(bytes);
        call(operation, numbers(&[self.0]).numbers(operands)).map(drop)
    }

    #[track_caller]
    pub fn launch<P>(
        &self,
        kernel: Kernel<P>,
        shape: Shape,
        arguments: impl Arguments<P>,
    ) -> Result {
        self.launch_untyped(kernel.0, shape, arguments.into_untyped()?)
    }

    #[track_caller]
    fn launch_untyped(&self, kernel: &str, shape: Shape, arguments: Untyped) -> Result {
        let request = numbers(&[self.0, shape.shared_bytes as usize]).text(kernel);
        let request = request.numbers(&shape.grid.map(|extent| extent as usize));
        let request = request.numbers(&shape.block.map(|extent| extent as usize));
        let [shared_bytes] = call("launch", request.then(arguments.fields))?.take_array();
        self.note_work(arguments.largest_buffer_bytes);
        let on_stream = self.0 != MAIN.0;
        LAUNCHES.lock().unwrap().push(Launch {
            shape,
            shared_bytes,
            on_stream,
        });
        Ok(())
    }

    #[track_caller]
    pub fn upload<T: Plain>(
        &self,
        from: &Pinned<T>,
        elements: Range<usize>,
        to: &mut Buffer<T>,
    ) -> Result {
        self.queue(
            "upload",
            &[to.handle.0, from.handle.0, elements.start, elements.end],
            to.size(),
        )
    }

    #[track_caller]
    pub fn download<T: Plain>(
        &self,
        from: &Buffer<T>,
        to: &mut Pinned<T>,
        elements: Range<usize>,
    ) -> Result {
        self.queue(
            "download",
            &[from.handle.0, to.handle.0, elements.start, elements.end],
            from.size(),
        )
    }

    #[track_caller]
    pub fn copy<T: Plain>(&self, from: &Buffer<T>, to: &mut Buffer<T>) -> Result {
        self.queue("copy", &[to.handle.0, from.handle.0], to.size())
    }

    #[track_caller]
    pub fn zero<T: Plain>(&self, buffer: &mut Buffer<T>) -> Result {
        self.queue("zero", &[buffer.handle.0], buffer.size())
    }

    #[track_caller]
    pub fn record(&self) -> Result<Event> {
        let [number] = call("record", numbers(&[self.0]))?.take_array();
        Ok(Event {
            number,
            chain: self.chain(),
        })
    }

    #[track_caller]
    pub fn wait(&self, event: &Event) -> Result {
        self.hold_until(event.chain);
        call("wait", numbers(&[self.0, event.number])).map(drop)
    }

    #[track_caller]
    pub fn synchronize(&self) -> Result {
        MAIN.hold_until(self.chain());
        call("synchronize", numbers(&[self.0])).map(drop)
    }
}

impl Event {
    #[track_caller]
    pub fn synchronize(&self) -> Result {
        MAIN.hold_until(self.chain);
        call("synchronize-event", numbers(&[self.number])).map(drop)
    }
}
