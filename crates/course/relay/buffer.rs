//! Arrays that the grader holds: on the device, or in page-locked host memory.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::size_of;
use std::ops::Range;
use std::sync::Arc;

use crate::arguments::{bytes_of, from_bytes};
use crate::link::{call, numbers, text};
use crate::stream::{MAIN, wait_for_all};
use crate::wire::Message;
use crate::{Plain, Result};

/// A length, or `[rows, cols]`, and so on.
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

/// The grader's number for something that it has made.
pub struct Handle(pub usize);

impl Handle {
    pub fn of(mut reply: Message) -> Self {
        Self(reply.take_array::<1>()[0])
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = call("drop", numbers(&[self.0]));
    }
}

/// What a buffer shares with its parts. A GPU frees it only once all streams are idle.
struct Allocation;

impl Drop for Allocation {
    fn drop(&mut self) {
        wait_for_all();
    }
}

/// A comparison that passed.
pub struct Comparison(());

/// An array on the device. Host code cannot index it.
pub struct Buffer<T> {
    pub(crate) handle: Handle,
    allocation: Arc<Allocation>,
    extents: Vec<usize>,
    element: PhantomData<T>,
}

impl<T: Plain> Buffer<T> {
    #[track_caller]
    pub(crate) fn allocate(contents: &str, extents: Vec<usize>) -> Result<Self> {
        let request = text(type_name::<T>()).text(contents).numbers(&extents);
        Ok(Self::of(
            call("allocate", request)?,
            Arc::new(Allocation),
            extents,
        ))
    }

    fn of(reply: Message, allocation: Arc<Allocation>, extents: Vec<usize>) -> Self {
        Self {
            handle: Handle::of(reply),
            allocation,
            extents,
            element: PhantomData,
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.len() * size_of::<T>()
    }

    pub fn len(&self) -> usize {
        self.extents.iter().product()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn extents(&self) -> &[usize] {
        &self.extents
    }

    #[track_caller]
    pub fn shaped(self, extents: impl Extents) -> Result<Self> {
        let extents = extents.into_extents();
        let reply = call("shaped", numbers(&[self.handle.0]).numbers(&extents))?;
        Ok(Self::of(reply, self.allocation, extents))
    }

    #[track_caller]
    pub fn part(&self, elements: Range<usize>) -> Result<Self> {
        let reply = call(
            "part",
            numbers(&[self.handle.0, elements.start, elements.end]),
        )?;
        Ok(Self::of(
            reply,
            self.allocation.clone(),
            vec![elements.len()],
        ))
    }

    #[track_caller]
    pub fn download(&self) -> Result<Vec<T>> {
        MAIN.note_work(self.size());
        Ok(from_bytes(
            &call("read", numbers(&[self.handle.0]))?.take_bytes(),
        ))
    }

    #[track_caller]
    pub fn upload(&mut self, values: &[T]) -> Result {
        MAIN.note_work(self.size());
        call("write", numbers(&[self.handle.0]).bytes(bytes_of(values))).map(drop)
    }

    #[track_caller]
    pub fn check(&self, expected: &[T]) -> Result<Comparison> {
        exact(&self.download()?, expected, &self.extents)
    }
}

impl Buffer<f32> {
    #[track_caller]
    pub fn check_within(
        &self,
        expected: &[f64],
        tolerance: impl Fn(usize) -> f64,
    ) -> Result<Comparison> {
        let tolerances: Vec<f64> = (0..expected.len()).map(tolerance).collect();
        let request = numbers(&self.extents).bytes(bytes_of(&self.download()?));
        call(
            "within",
            request
                .bytes(bytes_of(expected))
                .bytes(bytes_of(&tolerances)),
        )?;
        Ok(Comparison(()))
    }
}

#[track_caller]
pub fn exact<T: Plain>(actual: &[T], expected: &[T], extents: &[usize]) -> Result<Comparison> {
    let request = text(type_name::<T>()).numbers(extents);
    call(
        "exact",
        request.bytes(bytes_of(actual)).bytes(bytes_of(expected)),
    )?;
    Ok(Comparison(()))
}

/// An array in page-locked host memory, for a stream's copies.
pub struct Pinned<T> {
    pub(crate) handle: Handle,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Plain> Pinned<T> {
    #[track_caller]
    pub(crate) fn new(values: &[T]) -> Result<Self> {
        let handle = Handle::of(call("pin", text(type_name::<T>()).bytes(bytes_of(values)))?);
        Ok(Self {
            handle,
            len: values.len(),
            element: PhantomData,
        })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[track_caller]
    pub fn as_slice(&self) -> Result<&[T]> {
        let bytes = call("read-pinned", numbers(&[self.handle.0]))?.take_bytes();
        // The real memory is the grader's. This process checks one size, and ends.
        Ok(from_bytes(&bytes).leak())
    }

    #[track_caller]
    pub fn write(&mut self, first: usize, values: &[T]) -> Result {
        let request = numbers(&[self.handle.0, first]).bytes(bytes_of(values));
        call("write-pinned", request).map(drop)
    }
}
