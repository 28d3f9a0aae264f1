//! Where an answer's data came from, and where it went.
//!
//! A result from the host equals one from a kernel, so no comparison tells them apart. The grader
//! runs the answer once more, and after each launch replaces all that the kernel wrote with a
//! marker. An element of the result that is not the marker did not come from a kernel.

use std::collections::HashMap;

use crate::{Plain, bytes};

/// Every byte of the marker, which is an ordinary number in each element type.
pub const MARKER: u8 = 0x5a;

/// The first element of `result` that is not the marker.
pub fn first_unmarked<T: Plain>(result: &[T]) -> Option<usize> {
    let mut marked = vec![0; size_of::<T>()];
    T::visit_bytes(0, &mut |offset, len| {
        marked[offset..offset + len].fill(MARKER)
    });
    T::visit_bools(0, &mut |offset| marked[offset] = 1);
    (bytes::of(result).chunks(marked.len().max(1))).position(|element| element != marked)
}

/// Makes each marked `bool` true. The marker is no `bool`, and would stop the answer at its download.
///
/// # Safety
///
/// A copy from a device must have filled the `len` elements at `start`.
pub unsafe fn mend_bools<T: Plain>(start: *mut u8, len: usize) {
    for index in 0..len {
        T::visit_bools(index * size_of::<T>(), &mut |offset| {
            // SAFETY: the offset is inside the element, and nothing refers to an invalid `bool`.
            unsafe {
                if start.add(offset).read() == MARKER {
                    start.add(offset).write(1);
                }
            }
        });
    }
}

/// Whether each element of `input` is among those of `uploaded`, in whatever order.
pub fn was_uploaded(input: &[u8], uploaded: &[Vec<u8>], element_bytes: usize) -> bool {
    let mut missing: HashMap<&[u8], usize> = HashMap::new();
    for element in input.chunks(element_bytes) {
        *missing.entry(element).or_default() += 1;
    }
    for element in uploaded.iter().flat_map(|copy| copy.chunks(element_bytes)) {
        if let Some(count) = missing.get_mut(element) {
            *count = count.saturating_sub(1);
        }
    }
    missing.values().all(|&count| count == 0)
}
