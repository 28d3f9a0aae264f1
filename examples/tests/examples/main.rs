//! These run on the simulator with every check, or on the GPU with `WARPLAB_DEVICE=gpu`.

mod axpy;
mod nbody;
mod pages;
mod softmax;
mod spmv;
mod tour;

const PTX: warplab_runtime::Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));
