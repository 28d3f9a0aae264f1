//! Writes accumulators through shared memory and the copy engine, so that a warp need not wait for them.

use super::accumulator::Accumulator;
use super::fragment::{FragmentA, SIDE};
use super::layout::{Layout, Ring};
use super::map::TensorMapMut;
use super::tile::{Tile, fence_stores};
use crate::half::Half;
use crate::{unroll, warp};

const PANEL_COLS: u32 = 64;
/// A warp fills one panel while the copy engine reads the other.
const PANELS: u32 = 2;

type Panels<T> = Ring<Tile<T, SIDE, PANEL_COLS>, PANELS>;

/// Shared memory through which each of `WARPS` consecutive warps writes its accumulators.
///
/// Each warp has its own part, so no warp waits for another.
pub struct BulkStore<T, const WARPS: u32>(Ring<Panels<T>, WARPS>);

impl<T: Half, const WARPS: u32> Layout for BulkStore<T, WARPS> {
    const BYTES: u32 = Ring::<Panels<T>, WARPS>::BYTES;
    const ALIGN: u32 = Panels::<T>::ALIGN;

    #[inline(always)]
    unsafe fn at(address: u32) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Ring::at(address) })
    }
}

impl<T: Half, const WARPS: u32> BulkStore<T, WARPS> {
    /// This warp's way to write to `to`.
    #[inline(always)]
    pub fn writer(self, to: TensorMapMut<'_, T, 16>) -> Writer<'_, T> {
        Writer {
            to,
            panels: self.0.get(warp::index()),
            used: 0,
        }
    }
}

/// A warp's part of a [`BulkStore`]. Dropping it waits until the copy engine has read that part.
pub struct Writer<'a, T: Half> {
    to: TensorMapMut<'a, T, SIDE>,
    panels: Panels<T>,
    used: u32,
}

impl<T: Half> Writer<'_, T> {
    /// Sends the later stores to matrix number `index` of the map.
    #[inline(always)]
    pub fn choose_matrix(&mut self, index: u32) {
        self.to.0 = self.to.matrix(index);
    }

    /// Rounds `sums` and starts to write them at `corner`. Elements past the edges are dropped.
    #[inline(always)]
    pub fn store<const COLS: u32>(&mut self, sums: &Accumulator<COLS>, corner: (u32, u32)) {
        let rounded = sums.rounded();
        unroll!(for panel in 0..Rounded::<T, COLS>::PANELS {
            self.store_panel(&rounded, panel, corner);
        });
        // Otherwise ptxas takes the lanes to be apart from here on, and uses no uniform registers.
        warp::sync();
    }

    /// Like [`store`](Self::store), for only the 64 columns that start at `64 * panel`. `panel` is a constant.
    #[inline(always)]
    pub fn store_panel<const COLS: u32>(
        &mut self,
        sums: &Rounded<T, COLS>,
        panel: u32,
        (row, col): (u32, u32),
    ) {
        assert!(
            panel < Rounded::<T, COLS>::PANELS,
            "the sums have no such panel"
        );
        let tile = self.panels.get(self.used);
        // Only the lane that started a store has one to wait for. It then tells the others.
        self.to.wait_for_reads::<{ PANELS - 1 }>();
        warp::sync();
        unroll!(for j in 0..PANEL_COLS / SIDE {
            sums.0[(panel * PANEL_COLS / SIDE + j) as usize].store(tile, (0, j));
        });
        fence_stores();
        warp::sync();
        if warp::elect() {
            self.to.start_store((row, col + panel * PANEL_COLS), tile);
        }
        self.used = (self.used + 1) % PANELS;
    }
}

impl<T: Half> Drop for Writer<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.to.wait_for_reads::<0>();
    }
}

/// An [`Accumulator`]'s sums in half the registers, for a [`Writer`] to store later.
pub struct Rounded<T, const COLS: u32>([FragmentA<T>; 16]);

impl<T: Half, const COLS: u32> Rounded<T, COLS> {
    /// All zeros.
    pub const ZERO: Self = Self([FragmentA::ZERO; 16]);

    /// Its panels of 64 columns.
    pub const PANELS: u32 = {
        assert!(
            COLS % PANEL_COLS == 0,
            "a bulk store takes a multiple of 64 columns"
        );
        COLS / PANEL_COLS
    };
}

impl<const COLS: u32> Accumulator<COLS> {
    /// Rounds all of it, for [`Writer::store_panel`].
    #[inline(always)]
    pub fn rounded<T: Half>(&self) -> Rounded<T, COLS> {
        let mut rounded = Rounded::ZERO;
        unroll!(for j in 0..COLS / SIDE {
            rounded.0[j as usize] = self.fragment(j);
        });
        rounded
    }
}
