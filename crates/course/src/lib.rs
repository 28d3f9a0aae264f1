//! The exercises of `warplab learn`, and their grader.
//!
//! An [`Exercise`] is a folder of data. A [`Workshop`] compiles an [`Answer`] to it into a
//! [`Program`], whose kernels are PTX. If the answer is only a kernel, a check that is compiled into
//! this crate launches it. Otherwise Cargo links the host code and the exercise's `check.rs` with
//! warplab-runtime, and that program can crash or hang without taking the grader with it.
//! `warplab_runtime::grading` watches the device in both cases.

mod answer;
mod built_in;
mod cache;
mod cargo;
mod editor;
mod edits;
mod exercise;
mod files;
mod folder;
mod grading;
mod host_code;
mod kernel_code;
mod libraries;
mod offline;
mod program;
pub mod proof;
mod requirements;
mod runner;
mod signatures;
mod technique;
mod verdict;
mod workshop;

pub use answer::Answer;
pub use exercise::{Course, Exercise, Task};
pub use folder::CourseFolder;
pub use grading::Grading;
pub use offline::{pack_crates, unpack_crates};
pub use program::Program;
pub use verdict::Verdict;
pub use warplab_runtime::grading::Cost;
pub use workshop::{Built, Workshop};
