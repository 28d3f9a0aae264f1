//! Types whose bytes mean the same on the host and on the GPU.

use core::mem::size_of;

/// A type that can be a kernel's parameter or a buffer's element: a number, an array of such, or a
/// `#[repr(C)]` struct of such with `#[derive(Clone, Copy, Plain)]`.
///
/// # Safety
///
/// Every bit pattern must be a valid value, and `FIELDS` must be true. The derive sees to both.
pub unsafe trait Plain: Copy + 'static {
    /// A struct's fields, in order.
    #[doc(hidden)]
    const FIELDS: &'static [Field] = &[];

    #[doc(hidden)]
    const HAS_PADDING: bool = has_padding(Self::FIELDS, size_of::<Self>());

    /// Calls `visit` with the offset and size of each run of bytes that is not padding.
    #[doc(hidden)]
    fn visit_bytes(start: usize, visit: &mut dyn FnMut(usize, usize)) {
        if !Self::HAS_PADDING {
            return visit(start, size_of::<Self>());
        }
        for field in Self::FIELDS {
            (field.visit_bytes)(start + field.offset, visit);
        }
    }
}

type VisitBytes = fn(usize, &mut dyn FnMut(usize, usize));

/// One field of a [`Plain`] struct.
#[allow(missing_docs)]
pub struct Field {
    pub offset: usize,
    pub size: usize,
    has_padding: bool,
    visit_bytes: VisitBytes,
}

impl Field {
    /// The field of type `T` at `offset`.
    #[cfg(not(target_os = "cuda"))]
    pub const fn of<T: Plain>(offset: usize) -> Self {
        Self {
            offset,
            size: size_of::<T>(),
            has_padding: T::HAS_PADDING,
            visit_bytes: T::visit_bytes,
        }
    }
}

const fn has_padding(fields: &[Field], size: usize) -> bool {
    let mut filled = 0;
    let mut index = 0;
    while index < fields.len() {
        if fields[index].has_padding {
            return true;
        }
        filled += fields[index].size;
        index += 1;
    }
    !fields.is_empty() && filled != size
}

macro_rules! plain_numbers {
    ($($number:ty),*) => {$(
        // SAFETY: a number has no padding and no invalid bit pattern.
        unsafe impl Plain for $number {}
    )*};
}

plain_numbers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
plain_numbers!(f32, f64, cuda_std::f16, cuda_std::bf16);

// SAFETY: an array is its elements, end to end.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const HAS_PADDING: bool = T::HAS_PADDING;

    fn visit_bytes(start: usize, visit: &mut dyn FnMut(usize, usize)) {
        for index in 0..N {
            T::visit_bytes(start + index * size_of::<T>(), visit);
        }
    }
}
