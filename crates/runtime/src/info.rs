//! What a device is.

use std::fmt;

use serde::{Deserialize, Serialize};
use sysinfo::System;

/// A GPU or the simulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    /// An NVIDIA GPU.
    Gpu,
    /// The simulator.
    Sim,
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Gpu => "gpu",
            Self::Sim => "sim",
        })
    }
}

/// A device's name and limits.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The card's name, or "simulator".
    pub name: String,
    /// Its compute capability: 90 for 9.0.
    pub compute: u32,
    /// How many blocks can be said to run side by side. The simulator gives a small number.
    pub multiprocessors: u32,
    /// Static and dynamic shared memory together, for one block.
    pub max_shared_bytes: u64,
    /// What only a GPU has.
    pub gpu: Option<GpuInfo>,
}

/// A GPU's resources.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GpuInfo {
    /// The newest CUDA version that the driver knows, as `[13, 0]`.
    pub driver_cuda_version: [u32; 2],
    /// Its global memory.
    pub memory_bytes: u64,
    /// Its L2 cache.
    pub l2_bytes: u64,
    /// The most threads resident on one multiprocessor.
    pub threads_per_multiprocessor: u32,
    /// The most blocks resident on one multiprocessor.
    pub blocks_per_multiprocessor: u32,
    /// One multiprocessor's registers.
    pub registers_per_multiprocessor: u32,
    /// One multiprocessor's shared memory.
    pub shared_bytes_per_multiprocessor: u32,
}

impl DeviceInfo {
    /// Whether it is a GPU or the simulator.
    pub fn kind(&self) -> DeviceKind {
        match self.gpu {
            Some(_) => DeviceKind::Gpu,
            None => DeviceKind::Sim,
        }
    }
}

/// The host memory that can still be had, within this process's container if it has one.
pub fn free_host_bytes() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let container = system
        .cgroup_limits()
        .map(|limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(container.unwrap_or(u64::MAX))
}
