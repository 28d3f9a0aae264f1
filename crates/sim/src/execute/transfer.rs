//! Loads and stores.

use super::access::Target;
use super::turn::Turn;
use crate::observe::Ordering;
use crate::program::{Op, Shape};
use crate::registers::{Lanes, Mask, WARP, blend, each_lane};
use crate::{Operation, Space};

/// Whether each lane's bytes follow the last lane's.
#[inline(always)]
fn is_dense(target: &Target, offsets: &Lanes<u64>, bytes: u64) -> bool {
    let (first, last) = (offsets.0[0], offsets.0[WARP - 1]);
    if last != first + 31 * bytes || target.stride != 0 || target.lanes != Mask::MAX {
        return false;
    }
    let mut difference = 0;
    for lane in 0..WARP - 1 {
        difference |= (offsets.0[lane] + bytes) ^ offsets.0[lane + 1];
    }
    difference == 0
}

#[inline(always)]
fn is_uniform(target: &Target, offsets: &Lanes<u64>) -> bool {
    let first = offsets.0[0];
    first == offsets.0[WARP - 1]
        && target.stride == 0
        && offsets
            .0
            .iter()
            .fold(0, |bits, offset| bits | offset ^ first)
            == 0
}

/// Reads one element of the access in every lane.
///
/// # Safety
/// `target` and `offsets` came together, for an access with more than `element` values of `T`.
#[inline(always)]
unsafe fn gather<T: Copy + Default>(
    target: &Target,
    offsets: &Lanes<u64>,
    element: usize,
) -> [T; WARP] {
    // SAFETY: by the caller's promise, every lane's place has room for the element.
    let read = |place: *mut u8| unsafe { place.cast::<T>().add(element).read_unaligned() };
    let mut values = [T::default(); WARP];
    if target.stride != 0 {
        for (lane, value) in values.iter_mut().enumerate() {
            *value = read(target.place(offsets, lane));
        }
    } else if is_uniform(target, offsets) {
        values = [read(target.place(offsets, 0)); WARP];
    } else if element == 0 && is_dense(target, offsets, size_of::<T>() as u64) {
        // SAFETY: these are the 32 lanes' places, end to end.
        values = unsafe {
            target
                .place(offsets, 0)
                .cast::<[T; WARP]>()
                .read_unaligned()
        };
    } else {
        for (value, offset) in values.iter_mut().zip(&offsets.0) {
            *value = read(target.base.wrapping_add(*offset as usize));
        }
    }
    values
}

/// Writes one element of the access in the active lanes, in their order. If `compare` is set, it
/// gives the lanes that left the memory as it was.
///
/// # Safety
/// As for [`gather`], and the bytes have been claimed. `dense` says that `is_dense` holds for `T`.
#[inline(always)]
unsafe fn scatter<T: Copy + PartialEq>(
    target: &Target,
    offsets: &Lanes<u64>,
    (element, values): (usize, &[T; WARP]),
    dense: bool,
    compare: bool,
) -> Mask {
    let mut unchanged = 0;
    if dense {
        let all = target.place(offsets, 0).cast::<[T; WARP]>();
        // SAFETY: these are the 32 lanes' places, end to end.
        unsafe {
            if compare {
                let old = all.read_unaligned();
                unchanged = crate::registers::mask_of(|lane| old[lane] == values[lane]);
            }
            all.write_unaligned(*values);
        }
        return unchanged;
    }
    for lane in each_lane(target.lanes) {
        let place = target
            .place(offsets, lane)
            .cast::<T>()
            .wrapping_add(element);
        // SAFETY: by the caller's promise, the lane's place has room for the element.
        unsafe {
            if compare {
                unchanged |= Mask::from(place.read_unaligned() == values[lane]) << lane;
            }
            place.write_unaligned(values[lane]);
        }
    }
    unchanged
}

impl Turn<'_, '_, '_> {
    #[inline(always)]
    pub fn load(&mut self, op: &Op, shape: &Shape, mask: Mask) {
        let mut offsets = Lanes::default();
        let slot = op.slots[usize::from(shape.elements)];
        match self.same_target(slot, shape, mask, &mut offsets) {
            Some(target) => self.read(op, shape, &target, &offsets),
            None => self.load_anywhere(op, slot, shape, mask),
        }
    }

    #[inline(never)]
    fn load_anywhere(&mut self, op: &Op, slot: u32, shape: &Shape, mut mask: Mask) {
        let (mut addresses, mut offsets) = Default::default();
        self.addresses(slot, shape, 0, &mut addresses);
        while let Some(target) =
            self.next_target(shape, Operation::Read, &addresses, &mut mask, &mut offsets)
        {
            self.read(op, shape, &target, &offsets);
        }
    }

    #[inline(always)]
    fn read(&mut self, op: &Op, shape: &Shape, target: &Target, offsets: &Lanes<u64>) {
        let file = &mut self.warp.registers;
        for (element, slot) in op.slots[..shape.elements.into()].iter().enumerate() {
            let slot = *slot as usize;
            // SAFETY: the target was made for `shape`, and each type has its elements' size.
            let values = unsafe {
                match (shape.element_bytes, shape.signed) {
                    (4, _) => gather::<u32>(target, offsets, element),
                    (8, _) => {
                        let values = gather::<u64>(target, offsets, element);
                        blend(&mut file.wide[slot].0, &values, target.lanes);
                        continue;
                    }
                    (2, false) => widen(gather::<u16>(target, offsets, element)),
                    (2, true) => widen(gather::<i16>(target, offsets, element)),
                    (_, false) => widen(gather::<u8>(target, offsets, element)),
                    (_, true) => widen(gather::<i8>(target, offsets, element)),
                }
            };
            blend(&mut file.narrow[slot].0, &values, target.lanes);
        }
        if shape.ordering != Ordering::Weak && target.space != Space::Local {
            self.polled(
                offsets.0[target.first_lane()],
                target.space == Space::Global,
            );
        }
        self.tell_access(target, offsets, shape, Operation::Read, (0, 0));
    }

    #[inline(always)]
    pub fn store(&mut self, op: &Op, shape: &Shape, mask: Mask) {
        let mut offsets = Lanes::default();
        match self.same_target(op.slots[0], shape, mask, &mut offsets) {
            Some(target) => self.write(op, shape, &target, &offsets),
            None => self.store_anywhere(op, shape, mask),
        }
    }

    #[inline(never)]
    fn store_anywhere(&mut self, op: &Op, shape: &Shape, mut mask: Mask) {
        let (mut addresses, mut offsets) = Default::default();
        self.addresses(op.slots[0], shape, 0, &mut addresses);
        while let Some(target) =
            self.next_target(shape, Operation::Write, &addresses, &mut mask, &mut offsets)
        {
            self.write(op, shape, &target, &offsets);
        }
    }

    #[inline(always)]
    fn write(&mut self, op: &Op, shape: &Shape, target: &Target, offsets: &Lanes<u64>) {
        let dense = is_dense(target, offsets, shape.bytes());
        if !self.claim_bytes(target, offsets, shape.bytes(), dense) {
            return;
        }
        let (dense, compare) = (dense && shape.elements == 1, self.worker.watch.is_some());
        let file = &self.warp.registers;
        let mut unchanged = target.lanes;
        for (element, slot) in op.slots[1..][..shape.elements.into()].iter().enumerate() {
            let narrow = || &file.narrow[*slot as usize].0;
            // SAFETY: the target was made for `shape`, each type has its elements' size, and the
            // bytes were claimed above.
            unchanged &= unsafe {
                match shape.element_bytes {
                    4 => scatter(target, offsets, (element, narrow()), dense, compare),
                    8 => {
                        let values = &file.wide[*slot as usize].0;
                        scatter(target, offsets, (element, values), dense, compare)
                    }
                    2 => {
                        let values = &narrow().map(|value| value as u16);
                        scatter(target, offsets, (element, values), dense, compare)
                    }
                    _ => {
                        let values = &narrow().map(|value| value as u8);
                        scatter(target, offsets, (element, values), dense, compare)
                    }
                }
            };
        }
        self.tell_access(
            target,
            offsets,
            shape,
            Operation::Write,
            (target.lanes, unchanged),
        );
    }
}

#[inline(always)]
fn widen<T: Copy + Into<i32>>(values: [T; WARP]) -> [u32; WARP] {
    let mut wide = [0; WARP];
    for (wide, value) in wide.iter_mut().zip(values) {
        *wide = value.into() as u32;
    }
    wide
}
