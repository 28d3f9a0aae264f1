//! Occupancy, as far as threads and shared memory decide it on an H100.

use warplab_sim::{Machine, limits};

use crate::call::Call;
use crate::failure::{Result, require};
use crate::state::Handle;

const WARP: u32 = 32;
/// Shared memory is handed out in units of this size.
const SHARED_UNIT: u64 = 128;

impl Call<'_> {
    fn resident_blocks(&mut self, function: Handle, threads: u32, dynamic: u64) -> Result<u32> {
        let function = self.find_function(function)?;
        if threads > function.max_threads() || dynamic > function.max_dynamic_shared_bytes {
            return Ok(0);
        }
        let shared = function.signature.static_shared_bytes + dynamic;
        Ok(Machine::blocks_per_multiprocessor(threads, shared) as u32)
    }

    pub fn occupancy_blocks(
        &mut self,
        out: u64,
        function: Handle,
        threads: i32,
        shared: u64,
    ) -> Result {
        require(threads > 0, "a block needs a thread")?;
        let blocks = self.resident_blocks(function, threads as u32, shared)?;
        self.put(out, blocks)
    }

    /// The largest block that keeps the most threads resident, and the grid that fills the device.
    pub fn occupancy_best_block(
        &mut self,
        [grid, block]: [u64; 2],
        function: Handle,
        shared_of: u64,
        shared: u64,
        most: i32,
    ) -> Result {
        require(most >= 0, "the limit on a block is negative")?;
        let own = self.find_function(function)?.max_threads();
        let most = if most == 0 { own } else { own.min(most as u32) };
        let mut best = (0, 0);
        for warps in (1..=most.div_ceil(WARP)).rev() {
            let threads = most.min(warps * WARP);
            let shared = match shared_of {
                0 => shared,
                _ => {
                    self.client.read(shared_of, 1)?;
                    self.client.call_back(shared_of, [threads.into(), 0, 0])?
                }
            };
            let blocks = self.resident_blocks(function, threads, shared)?;
            if blocks * threads > best.0 * best.1 {
                best = (blocks, threads);
            }
        }
        self.put(grid, best.0 * limits::MULTIPROCESSORS)?;
        self.put(block, best.1)
    }

    /// The most dynamic shared memory with which this many blocks are still resident.
    pub fn occupancy_shared(
        &mut self,
        out: u64,
        function: Handle,
        blocks: i32,
        threads: i32,
    ) -> Result {
        let fit = blocks > 0
            && threads > 0
            && self.resident_blocks(function, threads as u32, 0)? >= blocks as u32;
        require(fit, "so many blocks cannot be resident")?;
        let function = &self.driver.functions[function];
        let share = (limits::SHARED_BYTES + limits::RESERVED_SHARED_BYTES) / blocks as u64;
        // NVIDIA's driver does not take off each block's reserved bytes here.
        let taken = function.signature.static_shared_bytes;
        let left = (share - share % SHARED_UNIT).saturating_sub(taken);
        self.put(out, left.min(function.max_dynamic_shared_bytes))
    }

    pub fn occupancy_cluster_size(&mut self, out: u64, function: Handle) -> Result {
        let function = self.find_function(function)?;
        let fixed = function
            .cluster()
            .map(|own| own.into_iter().fold(1, u32::saturating_mul));
        let own = fixed.or(function.signature.max_cluster_blocks);
        self.put(
            out,
            own.unwrap_or(u32::MAX).min(limits::CLUSTER_BLOCKS as u32),
        )
    }

    pub fn occupancy_clusters(&mut self, out: u64, function: Handle, config: u64) -> Result {
        let (shape, _) = self.read_config(config)?;
        let cluster = shape.cluster.or(self.find_function(function)?.cluster());
        let [threads, size] = [shape.block, cluster.unwrap_or_default()]
            .map(|own| own.into_iter().fold(1, u32::saturating_mul));
        require(
            threads > 0 && size > 0,
            "the size of a block or of a cluster is missing",
        )?;
        let blocks = self.resident_blocks(function, threads, shape.shared_bytes.into())?;
        self.put(out, blocks * limits::MULTIPROCESSORS / size)
    }
}
