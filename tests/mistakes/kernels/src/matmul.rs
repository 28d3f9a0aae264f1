//! Matrix products. `a` is m x k, `b` is k x n, and `c` is m x n.

use cuda_std::{kernel, thread};
use warplab_device::{View1, View2, View2Mut, shared};

use crate::{global_x, global_y};

const TILE: u32 = 16;

#[inline(always)]
fn dot(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>, row: u32, col: u32) {
    if row < c.rows() && col < c.cols() {
        let mut sum = 0.0;
        for k in 0..a.cols() {
            sum += a[(row, k)] * b[(k, col)];
        }
        c[(row, col)] = sum;
    }
}

#[kernel]
pub fn naive(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    dot(a, b, c, global_y(), global_x());
}

#[kernel]
pub fn row_from_x(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    dot(a, b, c, global_x(), global_y());
}

#[kernel]
pub fn swapped_sizes(a: View1<f32>, b: View1<f32>, mut c: View2Mut<f32>, k: u32) {
    let (row, col, m) = (global_y(), global_x(), c.rows());
    if row < m && col < c.cols() {
        let mut sum = 0.0;
        for j in 0..k {
            sum += a[row * k + j] * b[j * m + col];
        }
        c[(row, col)] = sum;
    }
}

const NONE: u32 = 0;
const UNGUARDED: u32 = 1;
const UNGUARDED_RAW: u32 = 2;
const EDGE_SKIPPED: u32 = 3;
const NO_FIRST_BARRIER: u32 = 4;
const NO_SECOND_BARRIER: u32 = 5;

#[inline(always)]
fn by_tiles<const MISTAKE: u32>(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let mut tile_a = shared![f32; TILE, TILE];
    let mut tile_b = shared![f32; TILE, TILE];
    let (tx, ty) = (thread::thread_idx().x, thread::thread_idx().y);
    let (row, col) = (global_y(), global_x());
    let mut sum = 0.0;
    for tile in 0..a.cols().div_ceil(TILE) {
        let k = tile * TILE;
        match MISTAKE {
            UNGUARDED => tile_a[(ty, tx)] = a[(row, k + tx)],
            // SAFETY: none, which is the mistake.
            UNGUARDED_RAW => unsafe {
                tile_a[(ty, tx)] = *a.as_ptr().add((row * a.cols() + k + tx) as usize);
            },
            EDGE_SKIPPED if row >= a.rows() || k + tx >= a.cols() => {}
            _ => tile_a[(ty, tx)] = a.get_or((row, k + tx), 0.0),
        }
        tile_b[(ty, tx)] = b.get_or((k + ty, col), 0.0);
        if MISTAKE != NO_FIRST_BARRIER {
            thread::sync_threads();
        }
        for j in 0..TILE {
            sum += tile_a[(ty, j)] * tile_b[(j, tx)];
        }
        if MISTAKE != NO_SECOND_BARRIER {
            thread::sync_threads();
        }
    }
    if row < c.rows() && col < c.cols() {
        c[(row, col)] = sum;
    }
}

#[kernel]
pub fn tiled(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    by_tiles::<NONE>(a, b, c);
}

#[kernel]
pub fn unguarded_tile(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    by_tiles::<UNGUARDED>(a, b, c);
}

#[kernel]
pub fn unguarded_tile_raw(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    by_tiles::<UNGUARDED_RAW>(a, b, c);
}

#[kernel]
pub fn edge_skipped(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    by_tiles::<EDGE_SKIPPED>(a, b, c);
}

#[kernel]
pub fn no_first_barrier(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    by_tiles::<NO_FIRST_BARRIER>(a, b, c);
}

#[kernel]
pub fn no_second_barrier(a: View2<f32>, b: View2<f32>, c: View2Mut<f32>) {
    by_tiles::<NO_SECOND_BARRIER>(a, b, c);
}
