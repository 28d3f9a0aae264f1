use kernels::checksum::checksum;
use warplab_runtime::{Ptx, Shape, test};

const PTX: Ptx = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

#[test]
fn the_dependencies_run_in_the_kernel() {
    test(PTX, |device| {
        let (bytes, mut out) = (device.upload(&[10, 20, 30])?, device.output(3)?);
        device.launch(checksum, Shape::new(1, 1), (&bytes, &mut out))?;
        // Adler-32 is one plus the bytes, below the sum of those running sums.
        out.check(&[(11 + 31 + 61) << 16 | 61, 6, 5]).map(drop)
    });
}
