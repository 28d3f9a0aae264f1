//! Runs the kernel on a GPU if there is one, and on the simulator if not.

use host::saxpy;
use warplab_runtime::{Device, Ptx, Result};

const PTX: Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

fn main() -> Result {
    let device = Device::open(PTX)?;
    let x: Vec<f32> = (0..1000).map(|i| i as f32).collect();
    let y = vec![0.5; x.len()];

    let (out, _) = saxpy::launch(&device, 256, 2.0, &x, &y)?;
    out.check(&saxpy::on_cpu(2.0, &x, &y))?;
    let name = &device.info().name;
    println!("saxpy on the {name}: all {} elements are right", x.len());
    Ok(())
}
