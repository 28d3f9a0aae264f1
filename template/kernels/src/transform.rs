//! Multiplies points by a matrix, with one thread for each point.

use cuda_std::glam::{Mat2, Vec2};
use cuda_std::half::f16;
use cuda_std::{kernel, thread};
use warplab_device::{Float, View1, View1Mut};

/// The points are stored as `T`, and the arithmetic is in `f32`.
#[kernel(instances = [<f32>, <f16>])]
pub fn transform<T: Float>(matrix: Mat2, points: View1<[T; 2]>, mut out: View1Mut<[T; 2]>) {
    let i = thread::block_idx().x * thread::block_dim().x + thread::thread_idx().x;
    if i < out.len() {
        let [x, y] = points[i];
        let moved = matrix * Vec2::new(x.to_f32(), y.to_f32());
        out[i] = [T::from_f32(moved.x), T::from_f32(moved.y)];
    }
}
