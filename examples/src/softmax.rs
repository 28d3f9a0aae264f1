//! The softmax of each row of a matrix.

use kernels::softmax::softmax;
use warplab_runtime::{Device, Dims, Outcome, Result, Shape};

/// Launches the kernel on a row-major matrix with at least one row and column, and checks it.
pub fn run(device: &Device, block: Dims, logits: &[f32], cols: usize) -> Result<Outcome> {
    let rows = logits.len() / cols;
    let input = device.upload(logits)?.shaped([rows, cols])?;
    let mut out = device.output([rows, cols])?;
    let outcome = device.launch(softmax, Shape::new(rows, block), (&input, &mut out))?;

    let expected = Vec::from_iter(logits.chunks(cols).flat_map(on_cpu));
    // A rounded exponent `x` moves `exp(x)` by `|x|` roundings, and `|x|` is at most `-ln(p)`. The
    // sum takes one for each of a thread's columns, and 32 cover `exp`, the tree and the division.
    let additions = cols as f64 / block.count() as f64;
    out.check_within(&expected, |i| {
        let p = expected[i].max(f32::MIN_POSITIVE.into());
        p * (additions + 32.0 - p.ln()) * f64::from(f32::EPSILON) / 2.0
    })?;
    Ok(outcome)
}

fn on_cpu(row: &[f32]) -> Vec<f64> {
    let largest = f64::from(row.iter().copied().fold(f32::MIN, f32::max));
    let powers = Vec::from_iter(row.iter().map(|&x| (f64::from(x) - largest).exp()));
    let sum: f64 = powers.iter().sum();
    powers.iter().map(|power| power / sum).collect()
}
