//! Kernels as rust-cuda's guide spells them, with nothing from warplab-device.

#![allow(clippy::missing_safety_doc)]

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;

use cuda_std::address_space;
use cuda_std::glam::{UVec2, UVec3};
use cuda_std::prelude::*;

/// The threads in a block of `mirror`.
pub const BLOCK: usize = 48;

/// Each block reverses its own values.
#[kernel]
#[allow(improper_ctypes_definitions)]
pub unsafe fn mirror(values: &[f32], out: *mut f32) {
    #[address_space(shared)]
    static mut STAGED: [MaybeUninit<f32>; BLOCK] = [MaybeUninit::uninit(); BLOCK];

    let (t, i) = (thread::thread_idx_x() as usize, thread::index_1d() as usize);
    unsafe { STAGED[t].write(values[i]) };
    thread::sync_threads();
    unsafe { *out.add(i) = STAGED[BLOCK - 1 - t].assume_init() };
}

/// Each thread of a 3-D launch writes its place into the cell at that place.
#[kernel]
pub unsafe fn places(out: &[UnsafeCell<UVec3>]) {
    let place: UVec3 = thread::block_idx() * thread::block_dim() + thread::thread_idx();
    let size = thread::grid_dim() * thread::block_dim();
    let flat: UVec2 = thread::index_2d();
    assert_eq!(flat.extend(place.z), thread::index_3d());
    let cell = place.dot(UVec3::new(1, size.x, size.x * size.y));
    unsafe { *out[cell as usize].get() = place };
}

/// The prelude's `println!` is not ambiguous on the host, where the crate has std's too.
#[kernel]
pub unsafe fn halve(value: &f16, out: *mut f16) {
    if value.is_nan() {
        println!("not a number");
    }
    unsafe { *out = *value / f16::from_f32(2.0) };
}
