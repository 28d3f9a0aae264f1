use cuda_std::glam::Vec3;
use examples::nbody::{self, Body, Physics};
use warplab_runtime::{Shapes, test};

use crate::PTX;

const PHYSICS: Physics = Physics {
    gravity: 0.75,
    softening: 0.01,
    time_step: 0.125,
};

#[test]
fn any_number_of_bodies() {
    test(PTX, |device| {
        Shapes::of(["bodies"]).sizes(0..=140).check(|case| {
            let [n] = case.size;
            let (motions, masses) = (case.values(6 * n, -2.0..=2.0), case.values(n, 0.5..=4.0));
            let body = |(motion, mass): (&[f32], f32)| Body {
                position: Vec3::from_slice(&motion[..3]),
                velocity: Vec3::from_slice(&motion[3..]),
                mass,
            };
            let bodies = Vec::from_iter(motions.chunks(6).zip(masses).map(body));
            nbody::run(device, case.block, PHYSICS, &bodies)?;
            Ok(())
        })
    });
}
