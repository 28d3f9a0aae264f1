//! Tensor cores and the copy engine, with each shape and layout in a type.
//!
//! | Memory | Type | Needs `compute =` |
//! |---|---|---|
//! | Global | A view, or a [`TensorMap`] for the copy engine | 90 for a map |
//! | Shared | A [`Tile`], a [`Ring`] of them, or a [`Pipeline`]. [`carve`] makes room for them | 90 for a pipeline |
//! | A warp's registers | [`FragmentA`], [`FragmentB`] and [`Accumulator`], for `mma.sync` | 80 |
//! | A warpgroup's registers | A [`Product`], which is an accumulator that `wgmma` is adding to | 90a |
//!
//! The block must be 1-D and made of whole warps. All the lanes of a warp must make each call on a
//! fragment or an accumulator, with the same arguments. The simulator reports one that does not.

mod accumulator;
mod bulk_store;
mod fill;
mod fragment;
mod layout;
mod map;
mod mbarrier;
mod pipeline;
mod product;
mod tile;
mod wgmma;

pub use accumulator::{Accumulator, PerRow};
pub use bulk_store::{BulkStore, Rounded, Writer};
pub use fragment::{FragmentA, FragmentB};
pub use layout::{Layout, Ring, carve, shared_bytes};
#[doc(hidden)]
pub use map::Descriptor;
pub use map::{TensorMap, TensorMapMut};
pub use mbarrier::Mbarrier;
pub use pipeline::{Consumer, Empty, Full, Pipeline, Producer, Stage};
pub use product::{FactorA, Product, wait_for_products};
pub use tile::{FactorB, PANEL_BYTES, Tile, Transposed, fence_stores};
