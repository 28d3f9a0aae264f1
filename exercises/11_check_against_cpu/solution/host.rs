/// All inputs lie between -1 and 1, so two roundings of an `f32` stay well under this.
const TOLERANCE: f64 = 1e-6;

/// Whether `gpu` is `a * x + y`.
pub fn agrees(gpu: &[f32], a: f32, x: &[f32], y: &[f32]) -> bool {
    let cpu = |i: usize| a as f64 * x[i] as f64 + y[i] as f64;
    let is_right = |i: usize| {
        let error = (gpu[i] as f64 - cpu(i)).abs();
        error <= TOLERANCE
    };
    gpu.len() == x.len() && (0..gpu.len()).all(is_right)
}
