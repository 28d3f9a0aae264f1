//! `c = a * b`, with `a`: m x k, `b`: k x n and `c`: m x n.

use kernels::matmul::naive::matmul_naive;
use kernels::matmul::tiled::{TILE, matmul_tiled};

use crate::catalogue::{Blocks, Entry, Expected, Operation, Rung, UNIT_ROUNDOFF};

pub const RUNGS: &[&dyn Entry] = &[
    &Rung::<Matmul> {
        name: matmul_naive.name(),
        idea: "one thread for each element of the product",
        block: [16, 16, 1],
        blocks: Blocks::Any(2),
        launch: |job| {
            let shape = job.covering((job.size[1], job.size[0]));
            let arguments = (&job.inputs[0], &job.inputs[1], &mut job.output);
            job.stream.launch(matmul_naive, shape, arguments)
        },
    },
    &Rung::<Matmul> {
        name: matmul_tiled.name(),
        idea: "tiles in shared memory",
        block: [TILE, TILE, 1],
        blocks: Blocks::Fixed,
        launch: |job| {
            let shape = job.covering((job.size[1], job.size[0]));
            let arguments = (&job.inputs[0], &job.inputs[1], &mut job.output);
            job.stream.launch(matmul_tiled, shape, arguments)
        },
    },
];

struct Matmul;

impl Operation for Matmul {
    type Input = f32;
    type Output = f32;

    const SIZE: &'static str = "MxNxK";
    const DEFAULT_SIZE: &'static [usize] = &[150, 140, 130];
    const IS_LONG_SUM: bool = true;

    fn input_extents(size: &[usize]) -> Vec<Vec<usize>> {
        vec![vec![size[0], size[2]], vec![size[2], size[1]]]
    }

    fn output_extents(size: &[usize]) -> Vec<usize> {
        size[..2].to_vec()
    }

    fn size_of(inputs: &[Vec<usize>]) -> Vec<usize> {
        vec![inputs[0][0], inputs[1][1], inputs[0][1]]
    }

    fn flops(size: &[usize]) -> u64 {
        2 * size.iter().map(|&extent| extent as u64).product::<u64>()
    }

    fn reference(size: &[usize], inputs: &[Vec<f32>]) -> Expected<f32> {
        let (m, n, k) = (size[0], size[1], size[2]);
        let rows: Vec<&[f32]> = (0..m).map(|row| &inputs[0][row * k..][..k]).collect();
        let column = |col: usize| inputs[1].iter().skip(col).step_by(n).copied().collect();
        let columns: Vec<Vec<f32>> = (0..n).map(column).collect();
        let mut product = Vec::with_capacity(m * n);
        for row in &rows {
            product.extend(columns.iter().map(|column| dot(row, column)));
        }
        // k roundings, each of a partial sum that is at most the product of the two norms.
        let norm = |vector: &[f32]| dot(vector, vector).sqrt();
        let row_norms: Vec<f64> = rows.iter().map(|row| norm(row)).collect();
        let column_norms: Vec<f64> = columns.iter().map(|column| norm(column)).collect();
        Expected::within(product, move |index| {
            k as f64 * UNIT_ROUNDOFF * row_norms[index / n] * column_norms[index % n]
        })
    }
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(&a, &b)| f64::from(a) * f64::from(b))
        .sum()
}
