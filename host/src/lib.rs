//! The host code for the kernels in `kernels/`, with a file for each operation. Read
//! [`vector_add`] first.
//!
//! Apart from two helpers, `grid_stride` and `pipeline`, the files have the same parts:
//!
//! - `run` does the whole job with the operation's simplest kernel. It uploads the inputs, chooses
//!   the grid and the block, launches the kernel and downloads the result.
//! - `on_cpu` computes the same result with plain loops. It shares no index arithmetic with the
//!   kernels, so a mistake in a kernel is not repeated there.
//! - `BLOCK`, `shape` and `launch` are the steps of `run` by themselves, for data that is on the
//!   device already. Each faster kernel has its own, such as `launch_float4`.
//!
//! A `launch` function only queues work on a stream. Wait for the stream before you download.

pub mod attention;
pub mod blur;
pub mod brighten;
pub mod convolution;
pub mod grayscale;
pub mod grid_stride;
pub mod histogram;
pub mod layer_norm;
pub mod matmul;
pub mod matmul_bf16;
mod persistent;
pub mod pipeline;
pub mod rotate;
pub mod scan;
pub mod softmax;
pub mod sum;
pub mod transpose;
pub mod vector_add;
pub mod volume_stencil;
