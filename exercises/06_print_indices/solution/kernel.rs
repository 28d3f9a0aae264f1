use cuda_std::{kernel, thread};
use warplab_device::println;

#[kernel]
pub fn introduce() {
    let (block, index) = (thread::block_idx().x, thread::thread_idx().x);
    println!("block {block}, thread {index}");
}
