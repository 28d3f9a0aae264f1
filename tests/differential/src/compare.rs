//! One case on both devices.

use differential_cases::case::Case;
use differential_cases::value::{Kind, Sink};
use warplab_runtime::{Device, Result, Shape, Untyped};

use crate::operands::{self, BLOCK, show};

/// How far the CPU's own math library may be from the true value, in units in the last place.
const CPU_ULPS: u64 = 1;

/// One word of what the CPU computed.
#[derive(Clone, Copy)]
struct Word {
    expression: &'static str,
    ulps: u64,
    bits: u64,
    kind: Kind,
}

impl Word {
    /// A NaN matches any NaN: Rust does not say which one an operation gives.
    fn accepts(&self, found: u64) -> bool {
        let (sign, infinity) = match self.kind {
            Kind::Integer { .. } => return found == self.bits,
            Kind::F32 => (1 << 31, f32::INFINITY.to_bits().into()),
            Kind::F64 => (1 << 63, f64::INFINITY.to_bits()),
        };
        match [self.bits, found].map(|bits| bits & !sign > infinity) {
            [false, false] if self.ulps > 0 => self.bits.abs_diff(found) <= self.ulps + CPU_ULPS,
            [false, false] => self.bits == found,
            [expected_nan, found_nan] => expected_nan == found_nan,
        }
    }
}

#[derive(Default)]
struct Recorder {
    current: (&'static str, u64),
    words: Vec<Word>,
}

impl Sink for Recorder {
    fn begin(&mut self, expression: &'static str, ulps: u64) {
        self.current = (expression, ulps);
    }

    fn push(&mut self, bits: u64, kind: Kind) {
        let (expression, ulps) = self.current;
        self.words.push(Word {
            expression,
            ulps,
            bits,
            kind,
        });
    }
}

fn on_cpu(case: &Case, row: &[u128]) -> Vec<Word> {
    let mut recorder = Recorder::default();
    (case.evaluate)(row, &mut recorder);
    recorder.words
}

/// The words that a case's kernel gives for each row of operands.
pub fn run(device: &Device, case: &Case, rows: &[Vec<u128>]) -> Result<Vec<Vec<u64>>> {
    let words = on_cpu(case, &rows[0]).len();
    let operands = device.upload(&rows.concat())?;
    let mut results = device.output::<u64>(rows.len() * words)?;
    let mut arguments = Untyped::default();
    arguments.buffer(&operands);
    arguments.buffer_mut(&mut results);
    arguments.value(words);
    let shape = Shape::covering(rows.len(), rows.len().min(BLOCK));
    device.launch_untyped(case.name, shape, &arguments)?;
    Ok(results.download()?.chunks(words).map(Vec::from).collect())
}

/// The first difference in each of a case's expressions, a line each.
pub fn check(device: &Device, case: &Case) -> Result<Vec<String>> {
    let kinds: Vec<Kind> = case.operands.iter().map(|&(_, kind)| kind).collect();
    let rows = operands::rows(&kinds);
    let (mut failed, mut differences) = (Vec::new(), Vec::new());
    for (row, results) in rows.iter().zip(run(device, case, &rows)?) {
        for (index, (word, found)) in on_cpu(case, row).into_iter().zip(results).enumerate() {
            if word.accepts(found) || failed.contains(&word.expression) {
                continue;
            }
            failed.push(word.expression);
            let operands: Vec<String> = (case.operands.iter().zip(row))
                .map(|(&(name, kind), &bits)| format!("{name} = {}", show(bits, kind)))
                .collect();
            differences.push(format!(
                "{}: `{}` with {}: word {index} is {} in the kernel and {} on the CPU",
                case.name,
                word.expression,
                operands.join(", "),
                show(found.into(), word.kind),
                show(word.bits.into(), word.kind),
            ));
        }
    }
    Ok(differences)
}

#[test]
fn a_float_passes_only_within_its_bound() {
    let accepts = |ulps, expected: f32, found: f32| {
        let (expression, bits, kind) = ("", expected.to_bits().into(), Kind::F32);
        Word {
            expression,
            ulps,
            bits,
            kind,
        }
        .accepts(found.to_bits().into())
    };
    let above_one = |ulps| f32::from_bits(1f32.to_bits() + ulps);
    assert!(accepts(0, f32::NAN, -f32::NAN) && accepts(2, 1.0, above_one(3)));
    assert!(!accepts(0, 1.0, above_one(1)) && !accepts(2, 1.0, above_one(4)));
    assert!(!accepts(0, 0.0, -0.0) && !accepts(2, 1.0, -1.0));
    assert!(!accepts(2, f32::NAN, 1.0) && !accepts(2, f32::INFINITY, f32::NAN));
}
