#![no_std]

use cuda_std::ptr::{self, AddressSpace};
use cuda_std::{kernel, mem, misc, thread, warp};

#[kernel]
pub unsafe fn registers(out: *mut u64, n: u32) {
    thread::nanosleep(n);
    misc::profiler_counter(n);
    misc::breakpoint();
    let sizes = mem::dynamic_smem_size() + mem::total_smem_size();
    *out = misc::clock() + u64::from(warp::lane_id() + sizes);
    for space in [AddressSpace::Global, AddressSpace::Shared, AddressSpace::Constant, AddressSpace::Local] {
        let specific = ptr::convert_generic_to_specific_address_space(out, space);
        *out += ptr::is_in_address_space(ptr::convert_specific_address_space_to_generic(specific, space), space) as u64;
    }
}

#[kernel]
pub fn grid_fence() {
    thread::grid_fence();
}
