//! Counters that wrap at a bound: CUDA C++'s `atomicInc` and `atomicDec`.

use crate::gpu_only;

macro_rules! bounded {
    ($(#[$doc:meta])* $name:ident, $instruction:literal) => {
        $(#[$doc])*
        ///
        /// # Safety
        ///
        /// `ptr` must be aligned, and point into global or shared memory.
        #[gpu_only]
        #[inline(always)]
        pub unsafe fn $name(ptr: *mut u32, bound: u32) -> u32 {
            let before;
            asm!($instruction, out(reg32) before, in(reg64) ptr, in(reg32) bound, options(nostack));
            before
        }
    };
}

bounded! {
    /// Adds 1, or writes 0 if the value is `bound` or more. It returns the value before.
    atomic_inc_bounded_relaxed_u32_device, "atom.relaxed.gpu.inc.u32 {}, [{}], {};"
}
bounded! {
    /// Takes 1 away, or writes `bound` if the value is 0 or over `bound`. It returns the value before.
    atomic_dec_bounded_relaxed_u32_device, "atom.relaxed.gpu.dec.u32 {}, [{}], {};"
}
