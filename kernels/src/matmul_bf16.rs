//! `c = a * b` on tensor cores. All three are `bf16` and stored row by row, and the sums are `f32`.
//!
//! Read `mma`, `swizzled` and `stages`, which need compute capability 8.0. Then `wgmma`,
//! `specialized`, `persistent`, `bulk_store`, `clusters`, `deferred` and `fitted`, which need an H100
//! or its kin.

pub mod bulk_store;
pub mod clusters;
pub mod deferred;
pub mod fitted;
pub mod mma;
pub mod persistent;
pub mod specialized;
pub mod stages;
pub mod swizzled;
pub mod wgmma;
