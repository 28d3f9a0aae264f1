//! Runs PTX on the CPU, and says what is wrong or slow in it.

mod alu;
mod error;
mod launch;
mod limits;
mod machine;
mod memory;
mod module;
mod names;
mod observe;
mod ptx;
mod registers;
mod report;

pub use alu::{InstructionForm, instruction_forms};
pub use error::Error;
pub use launch::{Buffer, Element, Launch, Options, Parameter, TraceRequest};
pub use machine::{LoadedModule, Machine};
pub use module::{Module, Signature};
pub use report::*;
