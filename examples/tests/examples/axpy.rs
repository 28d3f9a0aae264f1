use cuda_std::f16;
use examples::axpy;
use warplab_runtime::{Shapes, test};

use crate::PTX;

#[test]
fn any_length_of_either_type() {
    test(PTX, |device| {
        Shapes::of(["n"]).sizes(0..=1100).check(|case| {
            let ([n], block) = (case.size, case.block);
            let [x, y] = [(); 2].map(|()| case.whole_numbers(n, -1000..=1000));
            axpy::run::<f32, 4>(device, block, 1.5, &x, &y)?;
            let [x, y] = [(); 2].map(|()| case.whole_numbers(n, -100..=100));
            axpy::run::<f16, 8>(device, block, f16::from_f32(1.5), &x, &y)?;
            Ok(())
        })
    });
}
