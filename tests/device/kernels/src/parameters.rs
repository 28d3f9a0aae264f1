//! `bool`s, glam's types and structs of them, as parameters and as elements.

use cuda_std::glam::*;
use cuda_std::{f16, kernel, thread};
use warplab_device::{Plain, View1, View1Mut};

#[kernel]
pub fn flip_if(flips: bool, flags: View1<bool>, mut out: View1Mut<bool>) {
    let t = thread::index();
    out[t] = flags[t] != flips;
}

/// Its fields are of every alignment, with padding between them.
#[derive(Clone, Copy, Debug, PartialEq, Plain)]
#[repr(C)]
pub struct Particle {
    pub alive: bool,
    pub position: Vec3,
    pub mass: f16,
    pub velocity: Vec3A,
    pub cell: IVec2,
    pub bounced: BVec3,
}

impl Particle {
    /// The host calls this too.
    pub fn moved(self, by: Self) -> Self {
        let position = self.position + Vec3::from(self.velocity + by.velocity);
        Self {
            alive: self.alive && by.alive,
            position,
            mass: self.mass + by.mass,
            cell: by.cell + position.truncate().as_ivec2(),
            bounced: position.cmplt(by.position) ^ by.bounced,
            ..self
        }
    }
}

#[kernel]
pub fn move_particles(by: Particle, mut particles: View1Mut<Particle>) {
    let t = thread::index();
    particles[t] = particles[t].moved(by);
}

/// Takes the types that are SIMD registers on the host, and plain structs here.
#[kernel]
#[allow(clippy::too_many_arguments)]
pub fn columns(
    vector: Vec4,
    aligned: Vec3A,
    rotation: Quat,
    small: Mat2,
    middle: Mat3A,
    large: Mat4,
    flat: Affine2,
    solid: Affine3A,
    mut out: View1Mut<Vec4>,
) {
    out[0] = vector;
    out[1] = aligned.extend(0.0);
    out[2] = rotation.into();
    out[3] = Vec4::from(small.to_cols_array());
    out[4] = middle.y_axis.extend(middle.z_axis.z);
    out[5] = large * Vec4::Z;
    out[6] = Vec4::from((flat.y_axis, flat.translation));
    out[7] = solid.translation.extend(solid.y_axis.z);
}

macro_rules! layouts {
    ($($name:ident)*) => {
        /// The name, size and alignment of each of glam's `Plain` types, as this compiler has them.
        pub const LAYOUTS: &[(&str, [usize; 2])] = &[$((stringify!($name), layout::<$name>())),*];
    };
}

const fn layout<T: Plain>() -> [usize; 2] {
    [size_of::<T>(), align_of::<T>()]
}

layouts! {
    Vec2 Vec3 Vec3A Vec4 Quat Mat2 Mat3 Mat3A Mat4 Affine2 Affine3 Affine3A BVec2 BVec3 BVec4
    DVec2 DVec3 DVec4 DQuat DMat2 DMat3 DMat4 DAffine2 DAffine3
    U8Vec2 U8Vec3 U8Vec4 U16Vec2 U16Vec3 U16Vec4 UVec2 UVec3 UVec4 U64Vec2 U64Vec3 U64Vec4
    I8Vec2 I8Vec3 I8Vec4 I16Vec2 I16Vec3 I16Vec4 IVec2 IVec3 IVec4 I64Vec2 I64Vec3 I64Vec4
    USizeVec2 USizeVec3 USizeVec4 ISizeVec2 ISizeVec3 ISizeVec4
}

#[kernel]
pub fn layouts(out: &mut [[usize; 2]]) {
    let t = thread::index() as usize;
    out[t] = LAYOUTS[t].1;
}
