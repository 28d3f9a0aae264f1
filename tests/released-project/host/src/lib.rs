//! For each kernel: its launch and its CPU version.

pub mod saxpy;
