//! The mistakes that people make in their first kernels. Each has a test of its message, and a
//! correct twin that gets no finding.
//!
//! They always run on the simulator, since it is what they test. After changing a message, read the
//! new ones with `INSTA_UPDATE=always cargo test -p mistakes` and `git diff`.

#![cfg(test)]

mod barriers;
mod bounds;
mod comparison;
mod copies;
mod cuda_advice;
mod elements;
mod host;
mod launches;
mod nvcc;
mod panics;
mod shapes;
mod signals;
mod slow;
mod stacks;
mod support;
mod values;
mod warps;
