//! The operands that a case is given: edge values, and seeded random ones.

use differential_cases::value::Kind;
use fastrand::Rng;

/// Threads in a block. The rows fill whole blocks, so kernels need no guard.
pub const BLOCK: usize = 32;

/// Every edge value of the first operand with every one of the second, then random rows.
pub fn rows(kinds: &[Kind]) -> Vec<Vec<u128>> {
    let mut rng = Rng::with_seed(1);
    let mut rows = vec![Vec::new()];
    for &kind in kinds.iter().take(2) {
        let extend = |row: Vec<u128>| {
            edges(kind)
                .into_iter()
                .map(move |edge| [&row[..], &[edge]].concat())
        };
        rows = rows.into_iter().flat_map(extend).collect();
    }
    let total = (rows.len() + 200).next_multiple_of(BLOCK);
    rows.resize(total, Vec::new());
    for row in &mut rows {
        let missing = &kinds[row.len()..];
        row.extend(missing.iter().map(|&kind| random(kind, &mut rng)));
    }
    rows
}

/// Bit patterns, of which an operand uses the lowest.
pub fn edges(kind: Kind) -> Vec<u128> {
    let Kind::Integer { bits, .. } = kind else {
        return float_edges(kind);
    };
    let (top, half) = (1i128 << (bits - 1), 1i128 << (bits / 2));
    // The last lies just past a tie when it is rounded to `f32`.
    let past_tie = (top >> 1) | (top >> 25) | 1;
    let magnitudes = [1, 2, 7, 32, 64, 127, half - 1, half, top >> 1, past_tie];
    let mut edges = vec![0, top, !top, top.wrapping_add(1)];
    edges.extend(magnitudes.into_iter().flat_map(|x| [x, x.wrapping_neg()]));
    let mask = u128::MAX >> (128 - bits);
    let mut edges: Vec<u128> = edges.into_iter().map(|x| x as u128 & mask).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

fn float_edges(kind: Kind) -> Vec<u128> {
    // The least above 0, the least normal, the greatest below a half, and the greatest.
    let limits = match kind {
        Kind::F32 => [
            0f32.next_up(),
            f32::MIN_POSITIVE,
            0.5f32.next_down(),
            f32::MAX,
        ]
        .map(f64::from),
        _ => [
            0f64.next_up(),
            f64::MIN_POSITIVE,
            0.5f64.next_down(),
            f64::MAX,
        ],
    };
    let plain = [
        0.0,
        0.5,
        1.0,
        2.5,
        3.0,
        128.0,
        255.5,
        f64::INFINITY,
        f64::NAN,
    ];
    let integer_limits = [15, 16, 31, 32, 63, 64, 127, 128].map(|power| 2f64.powi(power));
    let magnitudes = limits.into_iter().chain(plain).chain(integer_limits);
    let values = magnitudes.flat_map(|x| [x, -x]);
    values.map(|x| float_bits(kind, x)).collect()
}

fn float_bits(kind: Kind, value: f64) -> u128 {
    match kind {
        Kind::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits().into(),
    }
}

pub fn random(kind: Kind, rng: &mut Rng) -> u128 {
    match (kind, rng.u8(..4)) {
        (_, 0) => rng.choice(edges(kind)).unwrap_or_default(),
        (Kind::Integer { bits, .. }, 1) => rng.u128(..) >> (128 - bits) >> rng.u32(..bits),
        (Kind::Integer { bits, .. }, _) => rng.u128(..) >> (128 - bits),
        (Kind::F32, 1) => rng.u32(..).into(),
        (_, 1) => rng.u64(..).into(),
        (_, 2) => float_bits(kind, rng.f64() * 2.0 - 1.0),
        _ => float_bits(kind, (rng.f64() - 0.3) * 2f64.powi(rng.i32(0..40))),
    }
}

/// An operand or a result, as Rust would print it.
pub fn show(bits: u128, kind: Kind) -> String {
    match kind {
        Kind::F32 => format!("{:e}", f32::from_bits(bits as u32)),
        Kind::F64 => format!("{:e}", f64::from_bits(bits as u64)),
        Kind::Integer { signed: false, .. } => format!("{bits:#x}"),
        Kind::Integer { bits: width, .. } => {
            ((bits as i128) << (128 - width) >> (128 - width)).to_string()
        }
    }
}
