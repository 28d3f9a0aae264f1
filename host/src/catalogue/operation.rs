//! What a family of kernels computes, apart from how any of them does it.

use warplab_runtime::Result;
use warplab_runtime::compare::{self, Comparison};

use super::Element;

/// The largest relative error of one rounding to `f32`.
pub const UNIT_ROUNDOFF: f64 = f32::EPSILON as f64 / 2.0;

/// What the output holds before the launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// The kernel must write every element.
    Poisoned,
    /// The first input: the kernel works in place.
    Input,
}

/// A `size` has one extent for each letter of `SIZE`, in that order.
pub trait Operation: Sized + 'static {
    type Input: Element;
    type Output: Element;

    /// Such as `WxH`.
    const SIZE: &'static str;
    const DEFAULT_SIZE: &'static [usize];
    const START: Start = Start::Poisoned;
    /// Whether its tolerance grows with the size, so that it must be checked exactly as well.
    const IS_LONG_SUM: bool = false;

    /// The extents of each input, outermost first.
    fn input_extents(size: &[usize]) -> Vec<Vec<usize>> {
        vec![Self::output_extents(size)]
    }

    fn output_extents(size: &[usize]) -> Vec<usize> {
        size.iter().rev().copied().collect()
    }

    /// The size that inputs with these extents mean, if they fit together.
    fn size_of(input_extents: &[Vec<usize>]) -> Vec<usize> {
        input_extents[0].iter().rev().copied().collect()
    }

    /// Floating-point operations, where they say more than bytes do.
    fn flops(_size: &[usize]) -> u64 {
        0
    }

    /// The CPU version: plain loops that share no index arithmetic with the kernels.
    fn reference(size: &[usize], inputs: &[Vec<Self::Input>]) -> Expected<Self::Output>;
}

type Compare<T> = dyn Fn(&[T], &[usize], bool) -> Result<Comparison>;

/// The CPU's answer, and how close a kernel must come to it.
pub struct Expected<T>(Box<Compare<T>>);

impl<T: Element> Expected<T> {
    pub fn exactly(values: Vec<T>) -> Self {
        Self(Box::new(move |actual, extents, _| {
            compare::exact(actual, &values, extents)
        }))
    }

    /// With `exact`, no tolerance is allowed.
    pub(super) fn compare(
        &self,
        actual: &[T],
        extents: &[usize],
        exact: bool,
    ) -> Result<Comparison> {
        (self.0)(actual, extents, exact)
    }
}

impl Expected<f32> {
    /// `tolerance` gives each element's, by its index.
    pub fn within(values: Vec<f64>, tolerance: impl Fn(usize) -> f64 + 'static) -> Self {
        // A result below the normal range is rounded to a multiple of the smallest float.
        let underflow = f64::from(f32::MIN_POSITIVE);
        Self(Box::new(move |actual, extents, exact| {
            let allowed = |index: usize| {
                if exact {
                    0.0
                } else {
                    tolerance(index) + underflow
                }
            };
            compare::within(actual, &values, extents, allowed)
        }))
    }
}
