//! A problem's size, as `--size` spells it.

use std::fmt;
use std::str::FromStr;

use warplab_runtime::{Error, Result};

/// One to three extents: `1000`, `62x76` or `3x5x7`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size(pub Vec<usize>);

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let extents: Option<Vec<usize>> = text.split(['x', 'X', '×']).map(extent).collect();
        extents
            .filter(|extents| extents.len() <= 3)
            .map(Self)
            .ok_or_else(|| {
                Error::BadInput(format!(
                    "`{text}` is not a size: write 1000, 2^20, 640x480 or 64x32x16"
                ))
            })
    }
}

fn extent(text: &str) -> Option<usize> {
    match text.split_once('^') {
        Some((base, power)) => number(base)?.checked_pow(number(power)?.try_into().ok()?),
        None => number(text),
    }
}

fn number(text: &str) -> Option<usize> {
    text.trim().replace('_', "").parse().ok()
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let extents: Vec<String> = self.0.iter().map(usize::to_string).collect();
        formatter.write_str(&extents.join("x"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for (text, extents) in [
            ("1_000", &[1000][..]),
            (" 62 X 76", &[62, 76]),
            ("2^4x1×0", &[16, 1, 0]),
        ] {
            assert_eq!(text.parse::<Size>().unwrap().0, extents);
        }
        for text in ["", "3x", "-1", "1x2x3x4", "2^64", "1,000", "1e3"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
