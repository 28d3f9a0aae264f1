//! The grader's device.

use crate::arguments::{Constant, bytes_of};
use crate::link::{call, numbers, text};
use crate::stream::MAIN;
use crate::{Arguments, Buffer, Extents, Kernel, Pinned, Plain, Result, Shape, Stream};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    pub name: String,
    pub multiprocessors: u32,
    pub max_shared_bytes: u64,
}

/// A launch that has ended.
pub struct Outcome(());

/// A GPU or the simulator. Its own calls return when their work is done.
#[derive(Clone)]
pub struct Device(DeviceInfo);

impl Device {
    pub(crate) fn connect() -> Result<Self> {
        let mut reply = call("info", numbers(&[]))?;
        let [multiprocessors, max_shared_bytes] = reply.take_array();
        Ok(Self(DeviceInfo {
            name: reply.take_text(),
            multiprocessors: multiprocessors as u32,
            max_shared_bytes: max_shared_bytes as u64,
        }))
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.0
    }

    #[track_caller]
    pub fn upload<T: Plain>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.uninitialized(values.len())?;
        buffer.upload(values)?;
        Ok(buffer)
    }

    #[track_caller]
    pub fn output<T: Plain>(&self, extents: impl Extents) -> Result<Buffer<T>> {
        Buffer::allocate("output", extents.into_extents())
    }

    #[track_caller]
    pub fn uninitialized<T: Plain>(&self, extents: impl Extents) -> Result<Buffer<T>> {
        Buffer::allocate("uninitialized", extents.into_extents())
    }

    #[track_caller]
    pub fn zeroed<T: Plain>(&self, extents: impl Extents) -> Result<Buffer<T>> {
        Buffer::allocate("zeroed", extents.into_extents())
    }

    #[track_caller]
    pub fn pinned<T: Plain>(&self, values: &[T]) -> Result<Pinned<T>> {
        Pinned::new(values)
    }

    #[track_caller]
    pub fn set_constant<T: Plain>(&self, constant: &Constant<T>, value: &T) -> Result {
        call("constant", text(constant.0).bytes(bytes_of(&[*value]))).map(drop)
    }

    #[track_caller]
    pub fn stream(&self) -> Result<Stream> {
        Stream::new()
    }

    #[track_caller]
    pub fn launch<P>(
        &self,
        kernel: Kernel<P>,
        shape: Shape,
        arguments: impl Arguments<P>,
    ) -> Result<Outcome> {
        MAIN.launch(kernel, shape, arguments).map(|()| Outcome(()))
    }
}
