//! What an exercise's `check.rs` imports: random inputs, comparisons and limits on counters.

use std::any::type_name;
use std::cell::Cell;
use std::sync::Mutex;

use crate::arguments::bytes_of;
use crate::link::{self, call, numbers, text};
pub use crate::{Buffer, Device, Dims, Error, Extents, Plain, Result, Shape};

/// A launch that the device accepted.
#[derive(Clone, Copy)]
pub struct Launch {
    pub shape: Shape,
    /// Static and dynamic together, for one block.
    pub shared_bytes: usize,
    /// Whether it was queued on a stream, and not made with `Device::launch`.
    pub on_stream: bool,
}

pub(crate) static LAUNCHES: Mutex<Vec<Launch>> = Mutex::new(Vec::new());

/// One run of an exercise, at one of its sizes.
pub struct Trial {
    size: Vec<usize>,
    random: Cell<u64>,
}

impl Trial {
    /// The size, in the order of the manifest: `let [width, height] = trial.size();`.
    pub fn size<const N: usize>(&self) -> [usize; N] {
        self.size[..]
            .try_into()
            .expect("`check.rs` and `sizes` differ in their number of axes")
    }

    /// A random number under `limit`.
    pub fn below(&self, limit: u32) -> u32 {
        // A linear congruential generator, whose high bits are the good ones.
        let state = self
            .random
            .get()
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        self.random.set(state);
        (((state >> 32) * u64::from(limit)) >> 32) as u32
    }

    /// Random numbers under `limit`.
    pub fn integers(&self, len: usize, limit: u32) -> Vec<u32> {
        (0..len).map(|_| self.below(limit)).collect()
    }

    /// Random bytes.
    pub fn bytes(&self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.below(256) as u8).collect()
    }

    /// Random floats from -1 to 1.
    pub fn floats(&self, len: usize) -> Vec<f32> {
        (0..len)
            .map(|_| self.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0)
            .collect()
    }

    /// Random whole floats from -8 to 8 and never 0, whose sums and products are exact in any order.
    pub fn whole_floats(&self, len: usize) -> Vec<f32> {
        let sign = || [-1.0, 1.0][self.below(2) as usize];
        (0..len)
            .map(|_| sign() * (1 + self.below(8)) as f32)
            .collect()
    }

    /// Fails unless a result on the host equals the CPU's. A buffer has its own `check`.
    #[track_caller]
    pub fn same<T: Plain>(&self, actual: &[T], expected: &[T], extents: impl Extents) -> Result {
        let (got, wanted) = (actual.len(), expected.len());
        self.require(
            got == wanted,
            &format!("the result has {got} elements, not {wanted}"),
        )?;
        crate::buffer::exact(actual, expected, &extents.into_extents()).map(drop)
    }

    /// Fails as `wrong-result`, with `complaint`, unless the condition holds.
    pub fn require(&self, holds: bool, complaint: &str) -> Result {
        holds
            .then_some(())
            .ok_or_else(|| Error::new("wrong-result", complaint))
    }

    /// Fails as `requirement` unless the condition holds. `complaint` follows "the result is right,
    /// but", so call it after the comparison.
    pub fn require_approach(&self, holds: bool, complaint: &str) -> Result {
        let message = format!("the result is right, but {complaint}");
        holds
            .then_some(())
            .ok_or_else(|| Error::new("requirement", message))
    }

    /// Fails as `requirement` unless every element of `input` was uploaded or pinned as it is.
    pub fn require_uploaded<T: Plain>(&self, input: &[T]) -> Result {
        let request = text(type_name::<T>()).bytes(bytes_of(input));
        self.require_approach(
            call("was-uploaded", request)?.take_array() == [1],
            "the input does not reach the device as it was given\n  help: upload all of it, and \
             leave the arithmetic to a kernel",
        )
    }

    /// Fails as `requirement` if a block has under 32 threads, though `elements` would fill a warp.
    pub fn require_a_warp_per_block(&self, elements: usize) -> Result {
        let fills_a_warp = |launch: &Launch| Dims(launch.shape.block).count() >= 32;
        self.require_approach(
            elements < 32 || self.launches().iter().all(fills_a_warp),
            "its blocks are tiny\n  help: a GPU runs threads in groups of 32, so give a block \
             at least 32 threads",
        )
    }

    /// Fails as `wrong-result` unless the kernels stored this many bytes.
    pub fn require_stored(&self, bytes: usize) -> Result {
        let stored = self.counter("global_store_bytes").unwrap_or(bytes);
        self.require(
            stored >= bytes,
            "the result must be computed by a kernel, not on the host",
        )
    }

    /// One of the simulator's counters, summed over the launches so far. A GPU has none.
    pub fn counter(&self, name: &str) -> Option<usize> {
        let mut reply = call("counter", text(name)).unwrap_or_else(|error| panic!("{error}"));
        reply.take_numbers().pop()
    }

    /// Fails as `too-slow`, with `advice`, if the counter is over `limit`.
    pub fn at_most(&self, counter: &str, limit: usize, advice: &str) -> Result {
        match self.counter(counter) {
            Some(value) => self.limit(&counter.replace('_', " "), value, limit, advice),
            None => Ok(()),
        }
    }

    /// The same, for a cost that `check.rs` works out itself.
    pub fn limit(&self, cost: &str, value: usize, limit: usize, advice: &str) -> Result {
        call("limit", text(cost).numbers(&[value, limit]).text(advice)).map(drop)
    }

    /// The launches so far.
    pub fn launches(&self) -> Vec<Launch> {
        LAUNCHES.lock().unwrap().clone()
    }

    /// The most bytes of copies and launches that had to run one after another. A launch counts as
    /// its largest buffer.
    pub fn longest_chain(&self) -> usize {
        crate::stream::longest_chain()
    }

    /// What the kernels have printed. A GPU prints straight to the terminal, and gives `None`.
    pub fn printed(&self) -> Option<String> {
        let mut reply = call("printed", numbers(&[])).ok()?;
        (reply.take_array() == [1]).then(|| reply.take_text())
    }
}

/// The program's `main`. Its arguments are the seed, and then the size.
#[doc(hidden)]
pub fn run(check: fn(&Device, &Trial) -> Result) {
    link::open();
    let mut words = std::env::args()
        .skip(1)
        .map(|word| word.parse::<u64>().unwrap());
    let random = Cell::new(words.next().unwrap());
    let size = words.map(|extent| extent as usize).collect();
    let checked = Device::connect().and_then(|device| check(&device, &Trial { size, random }));
    let Error { reason, message } = checked.err().unwrap_or_else(|| Error::new("", ""));
    let _ = std::io::Write::flush(&mut std::io::stdout());
    let _ = call("end", text(&reason).text(&message));
}
