//! Declares a shared array in the LLVM IR of a stock rustc.

use core::any::TypeId;
use core::intrinsics::{type_id, type_name};
use core::mem::{align_of, size_of};

/// A pointer to `$len` elements of shared memory, times each extent. Each place in the source has its own.
#[doc(hidden)]
#[macro_export]
macro_rules! __shared {
    ($element:ty; $len:expr; $($extent:expr),*) => {
        $crate::site::warplab_shared(
            const { &$crate::site::Array::new::<$element, _>(&|| (), $len, &[$($extent),*]) }
        ) as *mut $element
    };
}

unsafe extern "C" {
    /// warplab replaces each call with the address of the array that it describes.
    #[allow(improper_ctypes)]
    pub safe fn warplab_shared(array: &Array) -> *mut u8;
}

/// warplab reads these words in this order.
#[repr(C)]
pub struct Array {
    site: TypeId,
    len: usize,
    element_bytes: usize,
    align: usize,
    dimensions: usize,
    extents: [usize; 2],
    element_name: *const u8,
}

impl Array {
    /// `Site` is a closure, whose type differs from place to place, and with the generic arguments there.
    pub const fn new<T, Site>(_site: &Site, len: usize, given: &[u32]) -> Self {
        let extents = match *given {
            [] => [1, 1],
            [len] => [len as usize, 1],
            [rows, cols, ..] => [rows as usize, cols as usize],
        };
        Self {
            site: const { type_id::<Site>() },
            len,
            element_bytes: size_of::<T>(),
            align: align_of::<T>(),
            dimensions: given.len(),
            extents,
            element_name: const { type_name::<T>() }.as_ptr(),
        }
    }
}
