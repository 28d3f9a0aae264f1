//! For each kernel: its inputs, its grid and block, its launch and its CPU version.
//!
//! Each operation is one file. `catalogue` holds what they share.

pub mod catalogue;
pub mod pipeline;

mod blur;
mod brighten;
mod convolution;
mod grayscale;
mod histogram;
mod matmul;
mod scan;
mod sum;
mod transpose;
mod vector_add;
mod volume_stencil;

use catalogue::Entry;

/// Every kernel, in the order in which to read them.
pub fn entries() -> impl Iterator<Item = &'static dyn Entry> {
    [
        vector_add::RUNGS,
        brighten::RUNGS,
        grayscale::RUNGS,
        blur::RUNGS,
        volume_stencil::RUNGS,
        convolution::RUNGS,
        transpose::RUNGS,
        sum::RUNGS,
        histogram::RUNGS,
        scan::RUNGS,
        matmul::RUNGS,
    ]
    .into_iter()
    .flatten()
    .copied()
}
