//! Plain values as the bytes that a device holds.

use std::borrow::Cow;
use std::ops::Range;

use thousands::Separable;

use crate::{Error, Plain, Result, sim};

/// The bytes of `values`, with zeros for padding.
pub(crate) fn of<T: Plain>(values: &[T]) -> Cow<'_, [u8]> {
    let start: *const u8 = values.as_ptr().cast();
    // SAFETY: callers below stay inside `values`, and off its padding.
    let run =
        |offset: usize, len: usize| unsafe { std::slice::from_raw_parts(start.add(offset), len) };
    if !T::HAS_PADDING {
        return Cow::Borrowed(run(0, size_of_val(values)));
    }
    let mut bytes = vec![0; size_of_val(values)];
    for index in 0..values.len() {
        T::visit_bytes(index * size_of::<T>(), &mut |offset, len| {
            bytes[offset..offset + len].copy_from_slice(run(offset, len));
        });
    }
    Cow::Owned(bytes)
}

/// Fails unless each `bool` in the `len` elements at `start` is 0 or 1. Until then they are no `T`s.
///
/// # Safety
///
/// A copy from a device must have filled them.
pub(crate) unsafe fn check_bools<T: Plain>(start: *const u8, len: usize) -> Result {
    if !T::HAS_BOOLS {
        return Ok(());
    }
    for index in 0..len {
        let mut largest = 0;
        T::visit_bools(index * size_of::<T>(), &mut |offset| {
            // SAFETY: the offset is inside the element.
            largest = largest.max(unsafe { start.add(offset).read() });
        });
        if largest > 1 {
            return Err(Error::Failed(format!(
                "element {} holds the byte {largest:#04x} in a `bool`, which must be 0 or 1. Most \
                 likely nothing wrote it: write every element, or start from `device.zeroed`",
                index.separate_with_commas()
            )));
        }
    }
    Ok(())
}

/// The size of `len` elements.
pub(crate) fn size<T>(len: usize) -> Result<usize> {
    std::alloc::Layout::array::<T>(len)
        .map(|layout| layout.size())
        .map_err(|_| Error::BadInput(format!("{len} elements fit in no memory: use fewer")))
}

/// `T` as findings name it.
pub(crate) fn element<T>() -> sim::Element {
    let path = std::any::type_name::<T>();
    let is_simple = !path.contains(['[', '<']);
    let name = path.rsplit("::").next().filter(|_| is_simple);
    sim::Element {
        name: name.unwrap_or(path).to_owned(),
        size: size_of::<T>() as u32,
    }
}

/// The runs of bytes in a `T` that belong to no field.
pub(crate) fn padding<T: Plain>() -> Vec<Range<u32>> {
    let (mut runs, mut end) = (Vec::new(), 0);
    let mut field = |offset: usize, len: usize| {
        runs.extend((end < offset).then_some(end as u32..offset as u32));
        end = offset + len;
    };
    T::visit_bytes(0, &mut field);
    field(size_of::<T>(), 0);
    runs
}

/// What fills an output before the launch: a NaN in every float, and for bytes, where 255 is a
/// common answer, another value.
pub(crate) fn poison<T>() -> u8 {
    if align_of::<T>() == 1 { 0xa5 } else { 0xff }
}

/// A struct's layout, as the toolchain's note spells it.
pub(crate) fn layout<T: Plain>() -> Option<String> {
    let fields: Vec<String> = T::FIELDS
        .iter()
        .map(|field| format!("{}+{}", field.offset, field.size))
        .collect();
    let (size, align) = (size_of::<T>(), align_of::<T>());
    (!fields.is_empty()).then(|| format!("{size}:{align}:{}", fields.join(",")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Plain)]
    #[repr(C)]
    struct Padded {
        small: u8,
        large: [u16; 2],
    }

    #[test]
    fn padding_becomes_zero() {
        let value = Padded {
            small: 1,
            large: [0x0302, 0x0504],
        };
        assert_eq!(*of(&[[value; 2]]), [1, 0, 2, 3, 4, 5, 1, 0, 2, 3, 4, 5]);
        assert_eq!(layout::<Padded>().unwrap(), "6:2:0+1,2+4");
        assert_eq!(padding::<[Padded; 2]>(), [1..2, 7..8]);
        assert_eq!(element::<Padded>().name, "Padded");
    }
}
