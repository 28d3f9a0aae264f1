//! A warp's registers, stored lane by lane so that one instruction is a few vector operations.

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
