//! For each head, `out = softmax(q * k^T / sqrt(dim)) * v`. All four are `bf16`, of heads x length x dim.
//!
//! Each kernel has a *causal* twin, in which a query sees only the keys up to its own place. Read
//! `passes`, `online`, `mma`, `wgmma`, `overlapped` and `persistent`.

pub mod mma;
pub mod online;
pub mod overlapped;
pub mod passes;
pub mod persistent;
mod running;
pub mod wgmma;
