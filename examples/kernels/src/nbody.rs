//! One time step of bodies that attract each other. A thread moves one body, and the block shares
//! the others through a tile.

use cuda_std::glam::{Vec3, Vec4};
use cuda_std::{kernel, thread};
use warplab_device::{Plain, View1, View1Mut, dynamic_shared};

#[derive(Clone, Copy, Debug, Default, Plain)]
#[repr(C)]
pub struct Body {
    pub position: Vec3,
    pub velocity: Vec3,
    pub mass: f32,
}

#[derive(Clone, Copy, Debug, Plain)]
#[repr(C)]
pub struct Physics {
    pub gravity: f32,
    /// Added to each squared distance, so that a body's pull on itself is zero and not NaN.
    pub softening: f32,
    pub time_step: f32,
}

/// A position and a mass. The launch gives each thread shared memory for one.
pub type Source = Vec4;

#[kernel]
pub fn nbody_step(physics: Physics, bodies: View1<Body>, mut next: View1Mut<Body>) {
    let mut tile = dynamic_shared::<Source>();
    let (t, tile_len) = (thread::thread_idx().x, thread::block_dim().x);
    let i = thread::block_idx().x * tile_len + t;
    // A thread past the end has no body, but must still fill its cell and reach the barriers.
    let mut body = bodies.get_or(i, Body::default());

    let mut pull = Vec3::ZERO;
    for first in (0..bodies.len()).step_by(tile_len as usize) {
        let other = bodies.get_or(first + t, Body::default());
        tile[t] = other.position.extend(other.mass);
        // Nobody may read a cell before its owner has written it.
        thread::sync_threads();
        for j in 0..tile_len.min(bodies.len() - first) {
            pull += pull_of(tile[j], body.position, physics.softening);
        }
        // Nobody may overwrite a cell that another thread is still reading.
        thread::sync_threads();
    }

    if i < next.len() {
        body.velocity += pull * (physics.gravity * physics.time_step);
        body.position += body.velocity * physics.time_step;
        next[i] = body;
    }
}

fn pull_of(source: Source, at: Vec3, softening: f32) -> Vec3 {
    let (apart, mass) = (source.truncate() - at, source.w);
    let squared = apart.length_squared() + softening;
    apart * (mass / (squared * squared.sqrt()))
}
