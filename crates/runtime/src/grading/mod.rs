//! What an exercise's `check.rs` imports: random inputs, comparisons and limits on counters.
//!
//! The hidden items are for warplab-course, which grades with them.

mod ledger;
mod memory;
mod program;
mod provenance;
mod session;
mod trial;

pub(crate) use ledger::Ledger;
#[doc(hidden)]
pub use memory::Capped;
pub(crate) use memory::Uncounted;
#[doc(hidden)]
pub use program::{REPLY, serve};
#[doc(hidden)]
pub use session::{Check, Reply, Request, Session, Setting};
pub use session::{Cost, Failure};
pub use trial::{Launch, Trial};

pub use crate::{Buffer, Device, Dims, Error, Extents, Plain, Result, Shape};

/// The reason of an answer that is right, and skips the lesson.
#[doc(hidden)]
pub const REQUIREMENT: &str = "requirement";
