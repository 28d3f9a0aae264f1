//! Between a warp's mask and its lanes: the two steps that the compiler does not vectorise well.
//!
//! On x86-64 these need AVX2, so they are only for code that `vector::if_supported` lets through.

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::{blend, sign_bits};
#[cfg(not(target_arch = "x86_64"))]
pub(super) use portable::{blend, sign_bits};

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::{Pod, cast_slice, cast_slice_mut};

    use crate::registers::{Mask, WARP};

    /// Copies the active lanes, which have 32 or 64 bits. A register is aligned for vectors.
    #[inline(always)]
    pub fn blend<T: Pod>(register: &mut [T; WARP], values: &[T; WARP], mask: Mask) {
        let words_in_a_lane = size_of::<T>() / 4;
        let old: &mut [__m256] = cast_slice_mut(register);
        let new: &[[f32; 8]] = cast_slice(values);
        for vector in 0..4 * words_in_a_lane {
            // Shifts each word's bit of the mask into its sign.
            let shifts: [u32; 8] =
                std::array::from_fn(|word| 31 - ((8 * vector + word) / words_in_a_lane) as u32);
            // SAFETY: each pointer comes from a reference to 32 bytes, and the processor has AVX2.
            unsafe {
                let shifts = _mm256_loadu_si256(shifts.as_ptr().cast());
                let active = _mm256_sllv_epi32(_mm256_set1_epi32(mask as i32), shifts);
                // Volatile, or this would become a masked store, which is slow on AMD processors.
                let kept = std::ptr::read_volatile(&old[vector]);
                let computed = _mm256_loadu_ps(new[vector].as_ptr());
                old[vector] = _mm256_blendv_ps(kept, computed, _mm256_castsi256_ps(active));
            }
        }
    }

    /// The mask of the lanes that are all ones.
    #[inline(always)]
    pub fn sign_bits(values: &[u32; WARP]) -> Mask {
        let mut bits = 0;
        for (vector, eight) in cast_slice::<u32, [f32; 8]>(values).iter().enumerate() {
            // SAFETY: the pointer is to an array of 32 bytes, and the processor has AVX2.
            let signs = unsafe { _mm256_movemask_ps(_mm256_loadu_ps(eight.as_ptr())) };
            bits |= (signs as Mask) << (8 * vector);
        }
        bits
    }
}

#[cfg(any(test, not(target_arch = "x86_64")))]
mod portable {
    use crate::registers::{Mask, WARP};

    #[inline(always)]
    pub fn blend<T: Copy>(register: &mut [T; WARP], values: &[T; WARP], mask: Mask) {
        for lane in (0..WARP).filter(|lane| mask >> lane & 1 != 0) {
            register[lane] = values[lane];
        }
    }

    #[inline(always)]
    pub fn sign_bits(values: &[u32; WARP]) -> Mask {
        (0..WARP).fold(0, |bits, lane| bits | values[lane] & 1 << lane)
    }

    #[test]
    fn a_mask_survives_the_trip_through_lanes() {
        let mut lanes = [0; WARP];
        blend(&mut lanes, &[u32::MAX; WARP], 0x8421_00f5);
        assert_eq!(lanes[..4], [u32::MAX, 0, u32::MAX, 0]);
        assert_eq!(sign_bits(&lanes), 0x8421_00f5);
    }
}
