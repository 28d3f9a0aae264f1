//! A warp's registers, stored lane by lane so that one instruction is a few vector operations.

use std::ops::{BitAnd, BitXor, Not};

pub(crate) const WARP: usize = 32;

/// One bit for each lane of a warp.
pub(crate) type Mask = u32;

/// One register's value in every lane.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Lanes<T>(pub [T; WARP]);

/// Immediates are registers too, filled before the warp starts.
#[derive(Clone, Default)]
pub(crate) struct Registers {
    /// Values of up to 32 bits. A narrower result is extended as its type's sign says, and a
    /// narrower source is read from the low bits.
    pub narrow: Vec<Lanes<u32>>,
    pub wide: Vec<Lanes<u64>>,
    pub predicates: Vec<Mask>,
    /// The flag of `add.cc` and its kin.
    pub carry: Mask,
}

impl Registers {
    pub fn set_predicate(&mut self, slot: u32, value: Mask, mask: Mask) {
        let predicate = &mut self.predicates[slot as usize];
        *predicate = *predicate & !mask | value & mask;
    }
}

/// The lanes of a mask, lowest first.
#[inline(always)]
pub(crate) fn each_lane(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % WARP);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub(crate) fn mask_of(mut holds: impl FnMut(usize) -> bool) -> Mask {
    (0..WARP).fold(0, |mask, lane| mask | Mask::from(holds(lane)) << lane)
}

/// Copies the lanes in `mask`, and leaves the others.
#[inline(always)]
pub(crate) fn blend<T>(register: &mut [T; WARP], values: &[T; WARP], mask: Mask)
where
    T: Copy + From<u32> + Not<Output = T> + BitAnd<Output = T> + BitXor<Output = T> + PartialEq,
{
    if mask == Mask::MAX {
        *register = *values;
        return;
    }
    for lane in 0..WARP {
        // Arithmetic, since a choice between the two would become a slow masked store.
        let idle = T::from(mask) & T::from(1 << lane) == T::from(0);
        let active = if idle { T::from(0) } else { !T::from(0) };
        register[lane] = register[lane] ^ (register[lane] ^ values[lane]) & active;
    }
}
