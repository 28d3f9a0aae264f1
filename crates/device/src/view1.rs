//! Views of a row of elements.

use core::marker::PhantomData;
use core::ops::{Deref, Index, IndexMut};

use crate::bounds;

/// Elements that a kernel reads, as `view[index]`.
#[derive(Clone, Copy)]
pub struct View1<'a, T> {
    base: *mut T,
    len: u32,
    borrow: PhantomData<&'a [T]>,
}

/// Elements that a kernel reads and writes, as `view[index]`. It has [`View1`]'s methods too.
pub struct View1Mut<'a, T>(View1<'a, T>);

/// Four elements that one instruction moves.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Four<T>([T; 4]);

impl<'a, T> View1<'a, T> {
    /// Makes a view of `len` elements.
    ///
    /// # Safety
    ///
    /// They must be there for as long as the view is used.
    #[inline(always)]
    pub unsafe fn from_raw_parts(base: *const T, len: u32) -> Self {
        Self {
            base: base as *mut T,
            len,
            borrow: PhantomData,
        }
    }

    /// How many elements there are.
    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The address of the first element.
    #[inline(always)]
    pub fn as_ptr(&self) -> *const T {
        self.base
    }

    /// The address of `count` elements from `first`, after checking that they are all there.
    #[inline(always)]
    pub(crate) fn checked(&self, first: u32, count: u32) -> *mut T {
        if first >= self.len || self.len - first < count {
            bounds::fail(self.base, first.max(self.len), self.len);
        }
        // SAFETY: just checked.
        unsafe { self.base.add(first as usize) }
    }
}

impl<T: Copy> View1<'_, T> {
    /// The element, or `fallback` past the end.
    #[inline(always)]
    pub fn get_or(&self, index: u32, fallback: T) -> T {
        if index < self.len {
            self[index]
        } else {
            fallback
        }
    }

    /// Reads four 4-byte elements in one load. `first` must be a multiple of 4.
    #[inline(always)]
    pub fn load4(&self, first: u32) -> [T; 4] {
        // SAFETY: the bounds are checked, and the device faults on a misaligned address.
        unsafe { (*four(self.checked(first, 4))).0 }
    }
}

impl<T> View1Mut<'_, T> {
    /// Makes a view of `len` elements.
    ///
    /// # Safety
    ///
    /// They must be there, and writable, for as long as the view is used.
    #[inline(always)]
    pub unsafe fn from_raw_parts(base: *mut T, len: u32) -> Self {
        Self(View1::from_raw_parts(base, len))
    }

    /// The address of the first element.
    #[inline(always)]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.0.base
    }

    /// Writes four 4-byte elements in one store. `first` must be a multiple of 4.
    #[inline(always)]
    pub fn store4(&mut self, first: u32, values: [T; 4]) {
        // SAFETY: the bounds are checked, and the device faults on a misaligned address.
        unsafe { four(self.checked(first, 4)).write(Four(values)) }
    }
}

#[inline(always)]
fn four<T>(first: *mut T) -> *mut Four<T> {
    assert!(
        core::mem::size_of::<T>() == 4,
        "`load4` and `store4` move 4-byte elements"
    );
    first.cast()
}

impl<'a, T> Deref for View1Mut<'a, T> {
    type Target = View1<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &View1<'a, T> {
        &self.0
    }
}

impl<T> Index<u32> for View1<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        // SAFETY: the bounds are checked.
        unsafe { &*self.checked(index, 1) }
    }
}

impl<T> Index<u32> for View1Mut<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.0[index]
    }
}

impl<T> IndexMut<u32> for View1Mut<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        // SAFETY: the bounds are checked, and the view is writable.
        unsafe { &mut *self.checked(index, 1) }
    }
}
