//! What an exercise's host code knows as `warplab_runtime`.
//!
//! It has the names and signatures of the real crate, and relays each call to the grader, which
//! makes it on a real device. It needs only `std`, so that the toolchain's own `rustc`
//! builds a learner's host code in a moment, with no Cargo and no network.

mod arguments;
mod buffer;
mod device;
pub mod grading;
mod link;
mod shape;
mod stream;
mod wire;

pub use arguments::{Argument, Arguments, Kernel, Plain};
pub use buffer::{Buffer, Comparison, Extents, Pinned};
pub use device::{Device, DeviceInfo, Outcome};
pub use link::{Error, Result};
pub use shape::{Dims, Shape};
pub use stream::{Event, Stream};

/// What the signatures of a kernel file may name.
#[doc(hidden)]
pub mod signature {
    pub use crate::arguments::{Constant, Kernel, View1, View1Mut, View2, View2Mut};

    pub mod warp {
        pub const SIZE: u32 = 32;
    }
}
