//! Hides how a number was computed.
//!
//! LLVM likes to turn `offset + 32` into `offset | 32`, which no longer fits in a load's address.
//! A tile's offset passes through here, so each of its elements is one register plus a constant.
//! ptxas removes the `mov`.

#[cfg(target_os = "cuda")]
#[inline(always)]
pub fn opaque(value: usize) -> usize {
    let hidden;
    // SAFETY: it copies a register.
    unsafe {
        core::arch::asm!(
            "mov.b64 {}, {};",
            out(reg64) hidden, in(reg64) value,
            options(pure, nomem, nostack)
        )
    };
    hidden
}

#[cfg(not(target_os = "cuda"))]
pub fn opaque(value: usize) -> usize {
    value
}
