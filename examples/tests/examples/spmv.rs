use examples::spmv::{self, Row};
use warplab_runtime::{Shapes, test};

use crate::PTX;

#[test]
fn any_matrix() {
    test(PTX, |device| {
        let shapes = Shapes::of(["rows", "cols"]).sizes(1..=200);
        shapes.blocks([32, 96, 256]).check(|case| {
            let [rows, cols] = case.size;
            // From empty rows to those that take a warp three rounds.
            let lengths = case.values(rows, 0..=70);
            let row = |len: usize| -> Row {
                let places = case.values(len, 0..=cols as u32 - 1).into_iter();
                places.zip(case.whole_numbers(len, -50..=50)).collect()
            };
            let matrix = Vec::from_iter(lengths.into_iter().map(row));
            let x = case.whole_numbers(cols, -50..=50);
            spmv::launch(device, case.block, &matrix, &x)?.check(&spmv::on_cpu(&matrix, &x))?;
            Ok(())
        })
    });
}

/// On a GPU this breaks the context of its process, and the other tests must not notice.
#[test]
#[should_panic(expected = "--> kernels/src/spmv.rs")]
fn a_column_past_the_end_is_found() {
    test(PTX, |device| {
        spmv::launch(device, 32.into(), &[vec![(2, 1.0)]], &[1.0, 2.0]).map(drop)
    });
}
