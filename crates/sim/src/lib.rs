//! Runs PTX on the CPU, and says what is wrong or slow in it.

mod alu;
mod error;
mod launch;
mod observe;
mod registers;
mod report;

pub use alu::{InstructionForm, instruction_forms};
pub use error::Error;
pub use launch::{Buffer, Element, Launch, Options, Parameter, TraceRequest};
pub use report::*;
