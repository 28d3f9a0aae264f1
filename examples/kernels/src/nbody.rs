//! One time step of bodies that attract each other. A thread moves one body, and the block shares
//! the others through a tile.

use cuda_std::*;
use warplab_device::{dynamic_shared, Plain, View1, View1Mut};

#[derive(Clone, Copy, Debug, Plain)]
#[repr(C)]
pub struct Body {
    pub position: [f32; 3],
    pub velocity: [f32; 3],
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
pub type Source = [f32; 4];

#[kernel]
pub fn nbody_step(physics: Physics, bodies: View1<Body>, mut next: View1Mut<Body>) {
    let mut tile = dynamic_shared::<Source>();
    let (t, tile_len) = (thread::thread_idx().x, thread::block_dim().x);
    let i = thread::block_idx().x * tile_len + t;
    // A thread past the end has no body, but must still fill its cell and reach the barriers.
    let nobody = Body {
        position: [0.0; 3],
        velocity: [0.0; 3],
        mass: 0.0,
    };
    let mut body = bodies.get_or(i, nobody);

    let mut pull = [0.0; 3];
    for first in (0..bodies.len()).step_by(tile_len as usize) {
        let other = bodies.get_or(first + t, nobody);
        let [x, y, z] = other.position;
        tile[t] = [x, y, z, other.mass];
        // Nobody may read a cell before its owner has written it.
        thread::sync_threads();
        for j in 0..tile_len.min(bodies.len() - first) {
            add_pull(&mut pull, body.position, tile[j], physics.softening);
        }
        // Nobody may overwrite a cell that another thread is still reading.
        thread::sync_threads();
    }

    if i < next.len() {
        let kick = physics.gravity * physics.time_step;
        body.velocity = plus_scaled(body.velocity, pull, kick);
        body.position = plus_scaled(body.position, body.velocity, physics.time_step);
        next[i] = body;
    }
}

fn add_pull(pull: &mut [f32; 3], at: [f32; 3], [x, y, z, mass]: Source, softening: f32) {
    let [dx, dy, dz] = [x - at[0], y - at[1], z - at[2]];
    let squared = dx * dx + dy * dy + dz * dz + softening;
    *pull = plus_scaled(*pull, [dx, dy, dz], mass / (squared * squared.sqrt()));
}

fn plus_scaled(a: [f32; 3], b: [f32; 3], by: f32) -> [f32; 3] {
    [a[0] + b[0] * by, a[1] + b[1] * by, a[2] + b[2] * by]
}
