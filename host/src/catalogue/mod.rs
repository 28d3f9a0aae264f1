//! What every entry of the catalogue shares: sizes, inputs, the launch's shape and the check.

mod array;
mod entry;
mod job;
mod operation;
mod problem;
mod size;

pub use array::{Array, Element, Values};
pub use entry::{About, Checked, Entry, Prepared, Request, Run, find};
pub(crate) use job::{Blocks, Rung};
pub(crate) use operation::{Expected, Operation, Start, UNIT_ROUNDOFF};
pub use size::Size;
