//! One time step of bodies that attract each other.

pub use kernels::nbody::{Body, Physics};
use kernels::nbody::{Source, nbody_step};
use warplab_runtime::{Device, Dims, Outcome, Result, Shape, compare};

/// Launches one step, and checks every body's position, velocity and mass.
pub fn run(device: &Device, block: Dims, physics: Physics, bodies: &[Body]) -> Result<Outcome> {
    let before = device.upload(bodies)?;
    let mut after = device.output(bodies.len())?;
    let tile_bytes = block.0[0] * size_of::<Source>() as u32;
    let shape = Shape::covering(bodies.len(), block).with_shared_bytes(tile_bytes);
    let outcome = device.launch(nbody_step, shape, (physics, &before, &mut after))?;

    let numbers = |body: &Body| {
        let motion = [body.position, body.velocity].map(|vector| vector.to_array());
        [motion.as_flattened(), &[body.mass]].concat()
    };
    let actual = Vec::from_iter(after.download()?.iter().flat_map(numbers));
    let stepped = bodies.iter().flat_map(|body| on_cpu(physics, body, bodies));
    let (expected, tolerance): (Vec<f64>, Vec<f64>) = stepped.unzip();
    compare::within(&actual, &expected, &[bodies.len(), 7], |i| tolerance[i])?.into_result()?;
    Ok(outcome)
}

/// The body's seven numbers after the step, each with its tolerance.
fn on_cpu(physics: Physics, body: &Body, bodies: &[Body]) -> [(f64, f64); 7] {
    let (time, here) = (f64::from(physics.time_step), body.position.as_dvec3());
    let mut velocity = body.velocity.as_dvec3();
    // Pulls cancel, so the error follows the sum of their sizes and not the size of their sum.
    let mut size = velocity.abs();
    for other in bodies {
        let apart = other.position.as_dvec3() - here;
        let squared = apart.length_squared() + f64::from(physics.softening);
        let strength = f64::from(physics.gravity) * f64::from(other.mass) / squared.powf(1.5);
        velocity += strength * apart * time;
        size += (strength * apart * time).abs();
    }
    // One rounding for each addition, and 16 for all that make one pull.
    let error = (bodies.len() + 16) as f64 * f64::from(f32::EPSILON) / 2.0;
    let mut numbers = [(f64::from(body.mass), 0.0); 7];
    for axis in 0..3 {
        let position = here[axis] + velocity[axis] * time;
        numbers[axis] = (position, error * (here[axis].abs() + size[axis] * time));
        numbers[3 + axis] = (velocity[axis], error * size[axis]);
    }
    numbers
}
