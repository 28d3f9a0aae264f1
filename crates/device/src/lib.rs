//! What GPU code imports beside cuda_std: views that check their bounds, and shared arrays.
//!
//! Indices are `u32`, like a thread's own, so a view holds fewer than 2^32 elements.
//!
//! Every thread of a launch holds the same mutable view, which Rust's borrow checker cannot see.
//! Keeping two threads off one element is the kernel's job, and the simulator checks it.

#![no_std]
#![cfg_attr(target_os = "cuda", feature(asm_experimental_arch))]

mod bounds;
mod constant;
mod kernel;
mod plain;
mod shared;
mod view1;
mod view2;

pub use constant::Constant;
#[doc(hidden)]
pub use cuda_std;
pub use cuda_std::Plain;
pub use kernel::Kernel;
#[doc(hidden)]
pub use plain::Field;
pub use plain::Plain;
pub use shared::dynamic_shared;
pub use view1::{View1, View1Mut};
pub use view2::{View2, View2Mut};
