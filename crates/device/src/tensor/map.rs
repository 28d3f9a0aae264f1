//! Tensor maps, through which one thread has the copy engine (TMA) move a whole tile.

#[cfg(target_os = "cuda")]
use core::arch::asm;
use core::marker::PhantomData;
use core::ops::Deref;

use cuda_std::gpu_only;

use super::mbarrier::Mbarrier;
use super::tile::Tile;
use crate::plain::Plain;
use crate::{cluster, unroll};

/// The bytes of a `CUtensorMap`, as `#[kernel]` declares the parameter.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Descriptor([u64; 16]);

/// A matrix, or a stack of them, that a kernel reads in [`Tile`]s of `ROWS` rows, up to 256.
///
/// The launch makes the map from a buffer of two or three dimensions. The buffer must not be empty,
/// and each row must be a multiple of 16 bytes. So must the column of a tile's corner.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "cuda"), allow(dead_code))]
pub struct TensorMap<'a, T, const ROWS: u32> {
    descriptor: *const Descriptor,
    extents: [u32; 3],
    /// The one that copies use.
    matrix: u32,
    borrow: PhantomData<&'a [T]>,
}

/// A [`TensorMap`] that a kernel also writes. It has that type's methods too.
pub struct TensorMapMut<'a, T, const ROWS: u32>(pub(super) TensorMap<'a, T, ROWS>);

impl<T: Plain, const ROWS: u32> TensorMap<'_, T, ROWS> {
    /// # Safety
    ///
    /// The descriptor must be of three dimensions, with boxes of one swizzled panel of `ROWS` rows.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw_parts(descriptor: *const Descriptor, extents: [u32; 3]) -> Self {
        Self {
            descriptor,
            extents,
            matrix: 0,
            borrow: PhantomData,
        }
    }

    /// How many matrices there are: 1 for a buffer of two dimensions.
    #[inline(always)]
    pub fn matrices(&self) -> u32 {
        self.extents[0]
    }

    /// The rows of each matrix.
    #[inline(always)]
    pub fn rows(&self) -> u32 {
        self.extents[1]
    }

    /// The columns of each matrix.
    #[inline(always)]
    pub fn cols(&self) -> u32 {
        self.extents[2]
    }

    /// The same map, whose copies use matrix number `index`. At first they use number 0.
    #[inline(always)]
    pub fn matrix(&self, index: u32) -> Self {
        assert!(index < self.matrices(), "the tensor map has no such matrix");
        Self {
            matrix: index,
            ..*self
        }
    }

    /// Starts to fill `to` with the tile at `corner`, and with zeros past the edges. One thread calls
    /// it. All of the tile's bytes count towards the phase of `full`, which must expect them.
    #[inline(always)]
    pub fn start_load<const COLS: u32>(
        &self,
        (row, col): (u32, u32),
        to: Tile<T, ROWS, COLS>,
        full: Mbarrier,
    ) {
        unroll!(for panel in 0..COLS / Tile::<T, ROWS, COLS>::PANEL_COLS {
            let first = panel * Tile::<T, ROWS, COLS>::PANEL_COLS;
            self.load_panel((row, col + first), to.address_of(0, first), full);
        });
    }

    /// Like [`start_load`](Self::start_load), for a tile that all `BLOCKS` of the cluster want. Each
    /// block calls it, loads its share of the panels, and sends those to all.
    #[inline(always)]
    pub fn start_multicast<const BLOCKS: u32, const COLS: u32>(
        &self,
        (row, col): (u32, u32),
        to: Tile<T, ROWS, COLS>,
        full: Mbarrier,
    ) {
        const {
            assert!(
                COLS % (BLOCKS * Tile::<T, ROWS, COLS>::PANEL_COLS) == 0,
                "the blocks must share the tile's panels of 128 bytes evenly"
            )
        };
        unroll!(
            for own in 0..COLS / BLOCKS / Tile::<T, ROWS, COLS>::PANEL_COLS {
                let panel = own * BLOCKS + cluster::rank();
                let first = panel * Tile::<T, ROWS, COLS>::PANEL_COLS;
                let everyone = ((1u32 << BLOCKS) - 1) as u16;
                self.multicast_panel((row, col + first), to.address_of(0, first), full, everyone);
            }
        );
    }

    #[gpu_only]
    #[inline(always)]
    fn load_panel(&self, corner: (u32, u32), to: u32, full: Mbarrier) {
        // SAFETY: the panel has the size of the map's box, and the copy engine checks the edges.
        unsafe {
            asm!(
                "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes \
                 [{}], [{}, {{{}, {}, {}}}], [{}];",
                in(reg32) to, in(reg64) self.descriptor,
                in(reg32) corner.1, in(reg32) corner.0, in(reg32) self.matrix, in(reg32) full.0,
                options(nostack)
            )
        }
    }

    #[gpu_only]
    #[inline(always)]
    fn multicast_panel(&self, corner: (u32, u32), to: u32, full: Mbarrier, blocks: u16) {
        // SAFETY: as above, and every block has the same layout.
        unsafe {
            asm!(
                "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes\
                 .multicast::cluster [{}], [{}, {{{}, {}, {}}}], [{}], {};",
                in(reg32) to, in(reg64) self.descriptor,
                in(reg32) corner.1, in(reg32) corner.0, in(reg32) self.matrix, in(reg32) full.0,
                in(reg16) blocks,
                options(nostack)
            )
        }
    }
}

impl<T: Plain, const ROWS: u32> TensorMapMut<'_, T, ROWS> {
    /// # Safety
    ///
    /// As for a [`TensorMap`], and the tensor must be writable.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw_parts(descriptor: *const Descriptor, extents: [u32; 3]) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { TensorMap::from_raw_parts(descriptor, extents) })
    }

    /// Like [`matrix`](TensorMap::matrix), for writing.
    #[inline(always)]
    pub fn matrix_mut(&mut self, index: u32) -> TensorMapMut<'_, T, ROWS> {
        TensorMapMut(self.matrix(index))
    }

    /// Starts to write `from` at `corner`, as one group. Elements past the edges are dropped.
    ///
    /// One thread calls it, after the tile's writers have called [`fence_stores`](super::fence_stores).
    /// The tile must not change, nor the block end, before that thread's [`wait_for_reads`](Self::wait_for_reads).
    #[inline(always)]
    pub fn start_store<const COLS: u32>(
        &mut self,
        (row, col): (u32, u32),
        from: Tile<T, ROWS, COLS>,
    ) {
        unroll!(for panel in 0..COLS / Tile::<T, ROWS, COLS>::PANEL_COLS {
            let first = panel * Tile::<T, ROWS, COLS>::PANEL_COLS;
            self.store_panel((row, col + first), from.address_of(0, first));
        });
        commit();
    }

    /// Waits until all of this thread's stores but the newest `PENDING` have read their tiles.
    #[gpu_only]
    #[inline(always)]
    pub fn wait_for_reads<const PENDING: u32>(&self) {
        // SAFETY: it only waits.
        unsafe { asm!("cp.async.bulk.wait_group.read {};", const PENDING, options(nostack)) }
    }

    #[gpu_only]
    #[inline(always)]
    fn store_panel(&self, corner: (u32, u32), from: u32) {
        // SAFETY: the panel has the size of the map's box, and the copy engine checks the edges.
        unsafe {
            asm!(
                "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [{}, {{{}, {}, {}}}], [{}];",
                in(reg64) self.descriptor,
                in(reg32) corner.1, in(reg32) corner.0, in(reg32) self.matrix, in(reg32) from,
                options(nostack)
            )
        }
    }
}

#[gpu_only]
#[inline(always)]
fn commit() {
    // SAFETY: it only groups copies.
    unsafe { asm!("cp.async.bulk.commit_group;", options(nostack)) }
}

impl<'a, T, const ROWS: u32> Deref for TensorMapMut<'a, T, ROWS> {
    type Target = TensorMap<'a, T, ROWS>;

    #[inline(always)]
    fn deref(&self) -> &TensorMap<'a, T, ROWS> {
        &self.0
    }
}
