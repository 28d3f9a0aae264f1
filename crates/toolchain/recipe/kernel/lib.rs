//! The first kernel that a new toolchain compiles.

#[cuda_std::kernel]
pub unsafe fn store_index(out: *mut u32) {
    unsafe { *out = cuda_std::thread::thread_idx_x() };
}
