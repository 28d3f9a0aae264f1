//! Inputs and outputs: random ones, and those from and for a user's files.

use bytemuck::Pod;
use fastrand::Rng;
use warplab_runtime::compare::Number;
use warplab_runtime::{Error, Result, bf16};

/// An array whose type is known only at run time, row-major, in the host's byte order.
#[derive(Clone, Debug)]
pub struct Array {
    /// What messages call it: its file.
    pub name: String,
    /// As Rust spells it, such as `f32`.
    pub dtype: &'static str,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// Which random values to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Values {
    /// `f32` in -1..1, `bf16` from the standard normal distribution, and integers of any value.
    #[default]
    Any,
    /// -2, -1, 1 and 2: their sums are exact in any order, and none can be left out unseen.
    SmallIntegers,
    /// One random value throughout: the worst case for a histogram's atomics.
    AllEqual,
}

/// What a kernel of the catalogue reads or writes.
pub trait Element: Number + Pod {
    const DTYPE: &'static str;
    /// Over 1, an array has them as one more axis.
    const CHANNELS: usize = 1;

    fn random(rng: &mut Rng, values: Values) -> Self;
}

impl Element for f32 {
    const DTYPE: &'static str = "f32";

    fn random(rng: &mut Rng, values: Values) -> Self {
        match values {
            Values::Any | Values::AllEqual => 2.0 * rng.f32() - 1.0,
            Values::SmallIntegers => [-2.0, -1.0, 1.0, 2.0][rng.usize(..4)],
        }
    }
}

impl Element for bf16 {
    const DTYPE: &'static str = "bf16";

    fn random(rng: &mut Rng, values: Values) -> Self {
        // A tensor core's speed depends on its data, and published speeds are for normal data. The sum of
        // twelve uniform numbers is close to that, and unlike a logarithm has the same bits on every system.
        let mut bytes = || {
            rng.u64(..).to_le_bytes()[..6]
                .iter()
                .map(|&byte| f32::from(byte))
                .sum::<f32>()
        };
        Self::from_f32(match values {
            Values::Any | Values::AllEqual => (bytes() + bytes() + rng.f32() - 1530.5) / 256.0,
            Values::SmallIntegers => f32::random(rng, values),
        })
    }
}

impl Element for u32 {
    const DTYPE: &'static str = "u32";

    fn random(rng: &mut Rng, _: Values) -> Self {
        rng.u32(..)
    }
}

impl Element for u8 {
    const DTYPE: &'static str = "u8";

    fn random(rng: &mut Rng, _: Values) -> Self {
        rng.u8(..)
    }
}

impl Element for [u8; 3] {
    const DTYPE: &'static str = "u8";
    const CHANNELS: usize = 3;

    fn random(rng: &mut Rng, _: Values) -> Self {
        let [red, green, blue, _] = rng.u32(..).to_le_bytes();
        [red, green, blue]
    }
}

pub(super) fn random_elements<T: Element>(rng: &mut Rng, len: usize, values: Values) -> Vec<T> {
    match values {
        Values::AllEqual => vec![T::random(rng, values); len],
        _ => (0..len).map(|_| T::random(rng, values)).collect(),
    }
}

impl Array {
    pub(super) fn of<T: Element>(elements: &[T], extents: &[usize]) -> Self {
        let channels = (T::CHANNELS > 1).then_some(T::CHANNELS);
        Self {
            name: "the output".to_owned(),
            dtype: T::DTYPE,
            shape: extents.iter().copied().chain(channels).collect(),
            bytes: bytemuck::cast_slice(elements).to_vec(),
        }
    }

    /// Its extents as an array of `T` with `axes` axes, or what is wrong with it as one.
    pub(super) fn extents<T: Element>(&self, kernel: &str, axes: usize) -> Result<Vec<usize>> {
        let Self {
            name, dtype, shape, ..
        } = self;
        if *dtype != T::DTYPE {
            let how = match T::DTYPE {
                "bf16" => "astype(ml_dtypes.bfloat16)",
                _ => "astype",
            };
            return Err(Error::BadInput(format!(
                "{name} has the dtype {dtype}, and `{kernel}` needs {}: convert it, for example \
                 with NumPy's `{how}`",
                T::DTYPE
            )));
        }
        let (extents, channels) = shape.split_at(axes.min(shape.len()));
        let needed_channels: &[usize] = if T::CHANNELS > 1 { &[T::CHANNELS] } else { &[] };
        if extents.len() != axes || channels != needed_channels {
            let last = needed_channels
                .first()
                .map(|count| format!(", and a last axis of {count}"));
            return Err(Error::BadInput(format!(
                "{name} has the shape {shape:?}, and `{kernel}` needs a {axes}-D array{}: reshape it",
                last.unwrap_or_default()
            )));
        }
        Ok(extents.to_vec())
    }
}
