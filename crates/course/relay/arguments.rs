//! Which host value may fill which kernel parameter.

use std::marker::PhantomData;
use std::mem::{size_of, size_of_val};

use crate::wire::Message;
use crate::{Buffer, Error, Result};

/// A number, or an array of numbers.
///
/// # Safety
///
/// It has no padding, and every bit pattern is a value.
pub unsafe trait Plain: Copy + 'static {}

macro_rules! plain {
    ($($number:ty),*) => {$(
        // SAFETY: a number is so.
        unsafe impl Plain for $number {}
    )*};
}

plain!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

// SAFETY: an array is its elements, end to end.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

pub fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: a `Plain` value has no padding.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

pub fn from_bytes<T: Plain>(bytes: &[u8]) -> Vec<T> {
    // SAFETY: each chunk has the size of a `T`, and any bytes are one.
    let read = |chunk: &[u8]| unsafe { chunk.as_ptr().cast::<T>().read_unaligned() };
    bytes.chunks_exact(size_of::<T>()).map(read).collect()
}

pub struct View1<T>(PhantomData<T>);
pub struct View1Mut<T>(PhantomData<T>);
pub struct View2<T>(PhantomData<T>);
pub struct View2Mut<T>(PhantomData<T>);

/// A kernel's name, with the tuple of its parameters' types.
pub struct Kernel<Parameters>(pub(crate) &'static str, PhantomData<fn(Parameters)>);

impl<Parameters> Kernel<Parameters> {
    pub const fn named(name: &'static str) -> Self {
        Self(name, PhantomData)
    }
}

/// A value in constant memory.
pub struct Constant<T>(pub(crate) &'static str, PhantomData<T>);

impl<T> Constant<T> {
    pub const fn named(name: &'static str) -> Self {
        Self(name, PhantomData)
    }
}

/// One pair of fields for each PTX parameter.
#[derive(Default)]
pub struct Untyped {
    pub(crate) fields: Message,
    pub(crate) largest_buffer_bytes: usize,
}

impl Untyped {
    fn value<T: Plain>(mut self, value: T) -> Self {
        self.fields = self.fields.text("value").bytes(bytes_of(&[value]));
        self
    }

    fn buffer<T: Plain>(mut self, access: &str, buffer: &Buffer<T>) -> Self {
        self.fields = self.fields.text(access).numbers(&[buffer.handle.0]);
        self.largest_buffer_bytes = self.largest_buffer_bytes.max(buffer.size());
        self
    }

    fn view1_len<T: Plain>(self, buffer: &Buffer<T>) -> Result<Self> {
        Ok(self.value(buffer.len() as u32))
    }

    fn view2_extents<T: Plain>(self, buffer: &Buffer<T>) -> Result<Self> {
        match *buffer.extents() {
            [rows, cols] => Ok(self.value(rows as u32).value(cols as u32)),
            _ => Err(Error::new(
                "refused",
                "a `View2` parameter needs a buffer with rows and columns: call `.shaped([rows, cols])` on it",
            )),
        }
    }

    fn slice_len<T: Plain>(self, buffer: &Buffer<T>) -> Result<Self> {
        Ok(self.value(buffer.len() as u64))
    }

    fn no_extents<T>(self, _: &Buffer<T>) -> Result<Self> {
        Ok(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel as `{Parameter}`",
    note = "a kernel cannot see host memory: `device.upload` copies a slice to a `Buffer`. Pass \
            `&buffer` to what the kernel reads, and `&mut buffer` to what it writes"
)]
pub trait Argument<Parameter> {
    #[doc(hidden)]
    fn add_to(self, arguments: Untyped) -> Result<Untyped>;
}

impl<T: Plain> Argument<T> for T {
    fn add_to(self, arguments: Untyped) -> Result<Untyped> {
        Ok(arguments.value(self))
    }
}

macro_rules! buffer_arguments {
    ($($read:ty, $written:ty => $extents:ident;)*) => {$(
        impl<T: Plain> Argument<$read> for &Buffer<T> {
            fn add_to(self, arguments: Untyped) -> Result<Untyped> {
                arguments.buffer("read", self).$extents(self)
            }
        }

        impl<T: Plain> Argument<$written> for &mut Buffer<T> {
            fn add_to(self, arguments: Untyped) -> Result<Untyped> {
                arguments.buffer("write", self).$extents(self)
            }
        }
    )*};
}

buffer_arguments! {
    View1<T>, View1Mut<T> => view1_len;
    View2<T>, View2Mut<T> => view2_extents;
    &'static [T], &'static mut [T] => slice_len;
    *const T, *mut T => no_extents;
}

#[diagnostic::on_unimplemented(
    message = "the arguments `{Self}` do not fit the kernel's parameters `{Parameters}`",
    note = "pass a tuple with one argument for each parameter; one argument is written `(x,)`"
)]
pub trait Arguments<Parameters> {
    #[doc(hidden)]
    fn into_untyped(self) -> Result<Untyped>;
}

impl Arguments<()> for () {
    fn into_untyped(self) -> Result<Untyped> {
        Ok(Untyped::default())
    }
}

macro_rules! tuple_arguments {
    () => {};
    ($first:ident $first_parameter:ident $($rest:ident $parameter:ident)*) => {
        impl<$first_parameter, $first: Argument<$first_parameter>, $($parameter, $rest: Argument<$parameter>),*>
            Arguments<($first_parameter, $($parameter),*)> for ($first, $($rest),*)
        {
            #[allow(non_snake_case)]
            fn into_untyped(self) -> Result<Untyped> {
                let ($first, $($rest),*) = self;
                let arguments = $first.add_to(Untyped::default())?;
                $(let arguments = $rest.add_to(arguments)?;)*
                Ok(arguments)
            }
        }
        tuple_arguments!($($rest $parameter)*);
    };
}

tuple_arguments!(A0 P0 A1 P1 A2 P2 A3 P3 A4 P4 A5 P5 A6 P6 A7 P7 A8 P8 A9 P9 A10 P10 A11 P11);
