//! Declares a shared array to rustc_codegen_nvvm.

/// A pointer to `$len` elements of shared memory, times each extent. Each place in the source has its own.
#[doc(hidden)]
#[macro_export]
macro_rules! __shared {
    ($element:ty; $len:expr; $($extent:expr),*) => {
        $crate::site::array_at::<[$element; $len], _>(|| ($(const { $extent },)*)) as *mut $element
    };
}

/// Room for an `A` in shared memory, one for each `Site`. The backend supplies the body.
///
/// `Site` is a closure, whose type differs from place to place, and with the generic arguments there.
/// Each `const` block in it is an extent, which multiplies the room.
#[inline(always)]
#[cfg_attr(target_os = "cuda", rustc_no_mir_inline)]
pub fn array_at<A, Site>(_site: Site) -> *mut A {
    panic!("shared memory exists only inside a kernel")
}
