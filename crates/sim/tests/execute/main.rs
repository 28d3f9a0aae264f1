//! The parser and the executor, on small kernels written in PTX.

mod budget;
mod control;
mod cores;
mod faults;
mod fuzz;
mod library;
mod machine;
mod memory;
mod support;
mod syntax;
mod together;
