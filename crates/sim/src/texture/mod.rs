//! Textures and surfaces: the rules that they keep on either device, and what a sample is.

mod blend;
mod format;
mod objects;
mod sampling;
mod texels;

pub(crate) use blend::{Term, blend};
pub use format::{Channel, TexelFormat};
pub(crate) use objects::{Object, Objects};
pub(crate) use sampling::Tap;
pub use sampling::{AddressMode, Filter, Sampling};
pub use texels::{Storage, Texels};
