//! The tensor cores no longer rest between two tiles. A consumer only rounds its sums, which halves
//! their registers, and starts the next tile. It stores them a panel at a time, while that one's products run.

use cuda_std::{bf16, kernel};
use warplab_device::tensor::{
    Consumer, Product, Rounded, TensorMap, TensorMapMut, Writer, carve, wait_for_products,
};
use warplab_device::{cluster, unroll, warp, warpgroup};

use super::bulk_store::Shared;
use super::clusters::BLOCKS;
use super::persistent::Tiles;
use super::specialized::{
    COLS, CONSUMER_REGISTERS, CONSUMER_WARPS, DEPTH, PRODUCER_REGISTERS, ROWS, STAGES, Stage,
    produce,
};

#[kernel(max_threads = 384, min_blocks = 1, compute = 90a)]
pub fn matmul_bf16_deferred(
    a: TensorMap<bf16, ROWS>,
    b: TensorMap<bf16, DEPTH>,
    c: TensorMapMut<bf16, 16>,
) {
    let (staging, stages): Shared<COLS, STAGES, BLOCKS> = carve();
    let (mut producer, mut consumer) = stages.start(CONSUMER_WARPS);
    let tiles = Tiles::<COLS, BLOCKS>::of(c.rows(), c.cols());
    let warp = warp::index();
    if warp >= CONSUMER_WARPS {
        warpgroup::shrink_registers::<PRODUCER_REGISTERS>();
        if warp == CONSUMER_WARPS && warp::elect() {
            for corner in tiles {
                produce(&mut producer, a, b, corner);
            }
        }
    } else {
        warpgroup::grow_registers::<CONSUMER_REGISTERS>();
        consume_all(&mut consumer, a.cols(), tiles, &mut staging.writer(c));
    }
    cluster::sync();
}

/// Multiplies tile after tile, and stores this warp's 16 rows of each.
#[inline(always)]
pub(super) fn consume_all(
    stages: &mut Consumer<Stage<COLS>, STAGES, BLOCKS>,
    k: u32,
    tiles: impl Iterator<Item = (u32, u32)>,
    c: &mut Writer<bf16>,
) {
    const PANELS: u32 = Rounded::<bf16, COLS>::PANELS;
    let (warp, steps) = (warp::index(), k.div_ceil(DEPTH));
    let group = warp / warpgroup::WARPS % (ROWS / 64);
    let (mut last, mut last_corner) = (Rounded::<bf16, COLS>::ZERO, None);
    for (top, left) in tiles {
        let mut stage = stages.wait();
        let mut sums = Product::of(stage.0.rows::<64>(group), stage.1);
        macro_rules! step {
            () => {
                let next = stages.wait();
                sums.add(next.0.rows::<64>(group), next.1);
                wait_for_products::<1>();
                stage = next;
            };
        }
        unroll!(for panel in 0..PANELS {
            if let Some(corner) = last_corner {
                c.store_panel(&last, panel, corner);
            }
            if 1 + panel < steps {
                step!();
            }
        });
        for _ in 1 + PANELS..steps {
            step!();
        }
        let sums = sums.wait::<0>();
        drop(stage);
        (last, last_corner) = (sums.rounded(), Some((top + 16 * warp, left)));
    }
    if let Some(corner) = last_corner {
        unroll!(for panel in 0..PANELS {
            c.store_panel(&last, panel, corner);
        });
    }
}
