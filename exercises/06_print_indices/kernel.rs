use cuda_std::{kernel, thread};
use warplab_device::println;

#[kernel]
pub fn introduce() {
    // TODO: print this thread's block and its index in that block.
}
