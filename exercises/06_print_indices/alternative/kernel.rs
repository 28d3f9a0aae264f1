use cuda_std::{kernel, thread};
use warplab_device::println;

#[kernel]
pub fn introduce() {
    // These are whole vectors. A 1-D launch leaves y and z at 0.
    let (block, place) = (thread::block_idx(), thread::thread_idx());
    println!("block {x}, thread {}", place.x, x = block.x);
}
