//! Runs each example once, on a GPU if there is one, and checks it against its CPU version.

use cuda_std::f16;
use cuda_std::glam::Vec3;
use examples::nbody::{self, Body, Physics};
use examples::{axpy, softmax, spmv, tour};
use warplab_runtime::{Device, Ptx, Result};

const PTX: Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

fn main() -> Result {
    let device = Device::open(PTX)?;
    let (name, block) = (&device.info().name, 128.into());
    let wave = |i: usize| (i as f32).sin();

    let whole = Vec::from_iter((0..1000).map(|i| f16::from_f32((i % 100) as f32)));
    axpy::run::<f16, 8>(&device, block, f16::from_f32(0.5), &whole, &whole)?;
    println!("axpy of 1,000 halves: right on the {name}");

    softmax::run(&device, block, &Vec::from_iter((0..20_000).map(wave)), 1000)?;
    println!("softmax of 20 rows: right on the {name}");

    let physics = Physics {
        gravity: 1.0,
        softening: 0.01,
        time_step: 0.125,
    };
    let body = |i: usize| Body {
        position: [i, 2 * i, 3 * i].map(wave).into(),
        velocity: Vec3::ZERO,
        mass: 1.0,
    };
    nbody::run(&device, block, physics, &Vec::from_iter((0..300).map(body)))?;
    println!("one step of 300 bodies: right on the {name}");

    // The second difference around a ring.
    let row = |i: u32| vec![((i + 999) % 1000, 1.0), (i, -2.0), ((i + 1) % 1000, 1.0)];
    let rows = Vec::from_iter((0..1000).map(row));
    let x = Vec::from_iter((0..1000).map(|i| (i * i) as f32));
    spmv::launch(&device, block, &rows, &x)?.check(&spmv::on_cpu(&rows, &x))?;
    println!("sparse product of 1,000 rows: right on the {name}");

    tour::greet(&device).map(drop)
}
