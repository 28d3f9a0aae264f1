//! Arrays in a device's global memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use thousands::Separable;

use crate::compare::{self, Comparison, Float, Number};
use crate::grading::Uncounted;
use crate::ordering::{Touch, Uses};
use crate::{Device, Error, Plain, Result, bytes, sim};

/// A buffer's extents, outermost first: a length, or `[rows, cols]`, and so on.
pub trait Extents {
    #[doc(hidden)]
    fn into_extents(self) -> Vec<usize>;
}

impl Extents for usize {
    fn into_extents(self) -> Vec<usize> {
        vec![self]
    }
}

impl<const N: usize> Extents for [usize; N] {
    fn into_extents(self) -> Vec<usize> {
        self.to_vec()
    }
}

impl Extents for &[usize] {
    fn into_extents(self) -> Vec<usize> {
        self.to_vec()
    }
}

pub(crate) struct Allocation {
    pub device: Device,
    pub address: u64,
    pub size: usize,
    uses: Uses,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // A GPU frees memory only once all streams are idle.
        if let Some(ledger) = self.device.ledger() {
            ledger.wait_for_all(&self.device);
        }
        let _devices_own = Uncounted::start();
        self.device.backend().free(self.address);
    }
}

/// A buffer without its element type.
#[derive(Clone)]
pub(crate) struct Window {
    pub allocation: Arc<Allocation>,
    /// Within the allocation.
    pub bytes: Range<usize>,
    pub element: sim::Element,
    pub padding: Vec<Range<u32>>,
    pub extents: Vec<usize>,
    /// Whether the next kernel that may write it must write all of it.
    pub awaits_output: bool,
}

impl Window {
    pub fn address(&self) -> u64 {
        self.allocation.address + self.bytes.start as u64
    }

    pub fn len(&self) -> usize {
        self.extents.iter().product()
    }

    pub fn touch(&self, writes: bool) -> Touch<'_> {
        Touch {
            uses: &self.allocation.uses,
            bytes: self.bytes.clone(),
            writes,
            name: None,
        }
    }
}

/// An array on a device, which is freed when it is dropped. Host code cannot index it.
///
/// ```
/// # use warplab_runtime::*;
/// # let device = Device::open(Ptx::embedded(&[], &[]))?;
/// let matrix = device.upload(&[1, 2, 3, 4, 5, 6])?.shaped([2, 3])?;
/// matrix.part(3..6)?.upload(&[0, 0, 0])?;
/// assert_eq!(matrix.download()?, [1, 2, 3, 0, 0, 0]);
/// let wrong = matrix.check(&[1, 2, 3, 0, 0, 9]).unwrap_err();
/// assert!(wrong.to_string().contains("row 1, column 2"));
/// # Ok::<(), Error>(())
/// ```
pub struct Buffer<T> {
    pub(crate) window: Window,
    element: PhantomData<T>,
}

impl<T: Plain> Buffer<T> {
    #[track_caller]
    pub(crate) fn allocate(device: &Device, extents: Vec<usize>) -> Result<Self> {
        let size = device.noted(bytes::size::<T>(count(&extents)))?;
        device.charge(size)?;
        let _devices_own = Uncounted::start();
        let allocation = Allocation {
            device: device.clone(),
            address: device.backend().allocate(size, bytes::poison::<T>())?,
            size,
            uses: Uses::default(),
        };
        Ok(Self::of(Window {
            allocation: Arc::new(allocation),
            bytes: 0..size,
            element: bytes::element::<T>(),
            padding: bytes::padding::<T>(),
            extents,
            awaits_output: false,
        }))
    }

    fn of(window: Window) -> Self {
        Self {
            window,
            element: PhantomData,
        }
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.window.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its address on the device, for other CUDA code. What that code does to it is not checked.
    pub fn address(&self) -> u64 {
        self.window.address()
    }

    /// Its extents, outermost first.
    pub fn extents(&self) -> &[usize] {
        &self.window.extents
    }

    /// The same elements with other extents. A `View2` parameter needs `[rows, cols]`.
    #[track_caller]
    pub fn shaped(mut self, extents: impl Extents) -> Result<Self> {
        let extents = extents.into_extents();
        if count(&extents) != self.len() {
            return self.device().noted(Err(Error::BadInput(format!(
                "a buffer of {} elements cannot have the extents {extents:?}, whose product differs",
                self.len().separate_with_commas()
            ))));
        }
        self.window.extents = extents;
        Ok(self)
    }

    /// A second handle to some of its elements, for a launch or a copy of that part alone.
    #[track_caller]
    pub fn part(&self, elements: Range<usize>) -> Result<Self> {
        let bytes = self
            .device()
            .noted(bytes_of_part::<T>(&self.window.bytes, &elements))?;
        Ok(Self::of(Window {
            bytes,
            extents: vec![elements.len()],
            ..self.window.clone()
        }))
    }

    /// Copies it to the host. It fails if a `bool` in it is neither 0 nor 1.
    #[track_caller]
    pub fn download(&self) -> Result<Vec<T>> {
        self.device().main_stream().download_now(self)
    }

    /// Replaces its elements with `values`, which must be as many.
    #[track_caller]
    pub fn upload(&mut self, values: &[T]) -> Result {
        self.device().main_stream().upload_now(values, self)
    }

    /// Whether the grader has replaced the kernels' results with its marker, and so judges them itself.
    #[track_caller]
    fn is_marked(&self, actual: &[T]) -> bool {
        match self.device().ledger() {
            Some(ledger) => ledger.look_for_marker(actual),
            None => false,
        }
    }

    fn device(&self) -> &Device {
        &self.window.allocation.device
    }
}

impl<T: Number> Buffer<T> {
    /// Downloads it, and fails unless every element equals the CPU's.
    #[track_caller]
    pub fn check(&self, expected: &[T]) -> Result<Comparison> {
        let actual = self.download()?;
        if self.is_marked(&actual) {
            return Ok(Comparison::default());
        }
        compare::exact(&actual, expected, self.extents())?.into_result()
    }
}

impl<T: Float> Buffer<T> {
    /// Downloads it, and fails unless every element is within `tolerance(index)` of the CPU's.
    #[track_caller]
    pub fn check_within(
        &self,
        expected: &[f64],
        tolerance: impl Fn(usize) -> f64,
    ) -> Result<Comparison> {
        let actual = self.download()?;
        if self.is_marked(&actual) {
            return Ok(Comparison::default());
        }
        compare::within(&actual, expected, self.extents(), tolerance)?.into_result()
    }
}

fn count(extents: &[usize]) -> usize {
    let times = |product: usize, &extent: &usize| product.saturating_mul(extent);
    extents.iter().fold(1, times)
}

/// The bytes of `elements`, which count from the start of `whole`.
pub(crate) fn bytes_of_part<T>(
    whole: &Range<usize>,
    elements: &Range<usize>,
) -> Result<Range<usize>> {
    let len = whole.len() / size_of::<T>().max(1);
    if elements.start > elements.end || elements.end > len {
        return Err(Error::BadInput(format!(
            "elements {elements:?} are not part of a buffer of {len}"
        )));
    }
    let offset = |element: usize| whole.start + element * size_of::<T>();
    Ok(offset(elements.start)..offset(elements.end))
}
