//! Accesses past an end, through views and through raw pointers.

use cuda_std::{kernel, shared_array, thread};
use warplab_device::{View1, View1Mut, View2, View2Mut, shared};

use crate::{global_x, global_y};

#[kernel]
pub fn no_guard(a: View1<f32>, mut out: View1Mut<f32>) {
    let i = global_x();
    out[i] = 2.0 * a[i];
}

#[kernel]
pub unsafe fn no_guard_raw(a: *const f32, out: *mut f32) {
    let i = global_x() as usize;
    *out.add(i) = 2.0 * *a.add(i);
}

#[kernel]
pub unsafe fn double_raw(a: *const f32, out: *mut f32, n: u32) {
    let i = global_x();
    if i < n {
        *out.add(i as usize) = 2.0 * *a.add(i as usize);
    }
}

#[kernel]
pub fn either_guard(image: View2<u8>, mut out: View2Mut<u8>) {
    let (row, col) = (global_y(), global_x());
    if row < out.rows() || col < out.cols() {
        out[(row, col)] = 255 - image[(row, col)];
    }
}

#[kernel]
pub unsafe fn either_guard_raw(image: *const u8, out: *mut u8, rows: u32, cols: u32) {
    let (row, col) = (global_y(), global_x());
    if row < rows || col < cols {
        let pixel = (row * cols + col) as usize;
        *out.add(pixel) = 255 - *image.add(pixel);
    }
}

#[kernel]
pub unsafe fn invert_raw(image: *const u8, out: *mut u8, rows: u32, cols: u32) {
    let (row, col) = (global_y(), global_x());
    if row < rows && col < cols {
        let pixel = (row * cols + col) as usize;
        *out.add(pixel) = 255 - *image.add(pixel);
    }
}

#[kernel]
pub fn right_neighbor(a: View1<f32>, mut out: View1Mut<f32>) {
    let i = global_x();
    if i < out.len() {
        out[i] = a[i + 1] - a[i];
    }
}

#[kernel]
pub fn left_neighbor(a: View1<f32>, mut out: View1Mut<f32>) {
    let i = global_x();
    if i < out.len() {
        out[i] = a[i] - a[i - 1];
    }
}

#[kernel]
pub unsafe fn right_neighbor_raw(a: *const f32, out: *mut f32, n: u32) {
    let i = global_x() as usize;
    if i < n as usize {
        *out.add(i) = *a.add(i + 1) - *a.add(i);
    }
}

#[kernel]
pub unsafe fn left_neighbor_raw(a: *const f32, out: *mut f32, n: u32) {
    let i = global_x() as usize;
    if i < n as usize {
        *out.add(i) = *a.add(i) - *a.add(i).sub(1);
    }
}

#[kernel]
pub fn clamped_neighbors(a: View1<f32>, mut out: View1Mut<f32>) {
    let i = global_x();
    if i < out.len() {
        out[i] = a[(i + 1).min(a.len() - 1)] - a[i.saturating_sub(1)];
    }
}

#[kernel]
pub fn one_of_two_guarded(a: View1<f32>, mut pairs: View1Mut<f32>) {
    let (t, block) = (thread::thread_idx().x, thread::block_dim().x);
    let i = thread::block_idx().x * 2 * block + t;
    pairs[global_x()] = if i < a.len() {
        a[i] + a[i + block]
    } else {
        0.0
    };
}

#[kernel]
pub unsafe fn one_of_two_guarded_raw(a: *const f32, pairs: *mut f32, n: u32) {
    let (t, block) = (thread::thread_idx().x, thread::block_dim().x);
    let i = thread::block_idx().x * 2 * block + t;
    let mut sum = 0.0;
    if i < n {
        sum = *a.add(i as usize) + *a.add((i + block) as usize);
    }
    *pairs.add(global_x() as usize) = sum;
}

#[kernel]
pub fn both_guarded(a: View1<f32>, mut pairs: View1Mut<f32>) {
    let (t, block) = (thread::thread_idx().x, thread::block_dim().x);
    let i = thread::block_idx().x * 2 * block + t;
    pairs[global_x()] = a.get_or(i, 0.0) + a.get_or(i + block, 0.0);
}

#[kernel]
pub fn past_the_tile(a: View1<f32>, mut out: View1Mut<f32>) {
    let mut tile = shared![f32; 32];
    let mut weights = shared![f32; 32];
    let t = thread::thread_idx().x;
    tile[t] = a[t];
    weights[t] = 2.0;
    thread::sync_threads();
    out[t] = tile[t + 1] * weights[t];
}

#[kernel]
pub unsafe fn past_the_tile_raw(a: *const f32, out: *mut f32) {
    let tile = shared_array![f32; 32];
    let weights = shared_array![f32; 32];
    let t = thread::thread_idx().x as usize;
    *tile.add(t) = *a.add(t);
    *weights.add(t) = 2.0;
    thread::sync_threads();
    *out.add(t) = *tile.add(t + 1) * *weights.add(t);
}

#[kernel]
pub fn around_the_tile(a: View1<f32>, mut out: View1Mut<f32>) {
    let mut tile = shared![f32; 32];
    let mut weights = shared![f32; 32];
    let t = thread::thread_idx().x;
    tile[t] = a[t];
    weights[t] = 2.0;
    thread::sync_threads();
    out[t] = tile[(t + 1) % 32] * weights[t];
}

#[kernel]
pub fn copy_fours(a: View1<f32>, mut out: View1Mut<f32>, skipped: u32) {
    let i = 4 * global_x();
    out.store4(i, a.load4(i + skipped));
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Float4([f32; 4]);

#[kernel]
pub unsafe fn copy_fours_raw(a: *const f32, out: *mut f32, skipped: u32) {
    let i = global_x() as usize;
    let fours = a.add(skipped as usize).cast::<Float4>();
    *out.cast::<Float4>().add(i) = *fours.add(i);
}
