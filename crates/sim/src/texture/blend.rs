//! The arithmetic of a linear filter, as an H200's results show it. docs/textures.md gives the rules.

use half::f16;

use super::format::Channel;

/// One channel of one texel in a sample.
#[derive(Clone, Copy, Default)]
pub(crate) struct Term {
    /// As it is stored.
    pub bits: u32,
    /// In 256ths.
    pub weight: u32,
    /// Whether it lies in the second of a 3-D sample's two slices.
    pub is_behind: bool,
}

/// The bits of the `f32` that these terms blend to. Their weights add up to 256.
pub(crate) fn blend(channel: Channel, terms: &[Term]) -> u32 {
    let product = |term: &Term| channel.integer(term.bits) * i64::from(term.weight);
    let sum: i64 = terms.iter().map(product).sum();
    // Every integer is blended to 16 bits.
    let (result, wide) = match channel {
        Channel::U8 => ((257 * sum + 128) >> 8, Channel::U16),
        Channel::S8 => (sum + ((sum + 16 * (sum >> 12) + 64) >> 7), Channel::S16),
        Channel::U16 | Channel::S16 => ((sum + 128) >> 8, channel),
        _ => return blend_floats(channel, terms).to_bits(),
    };
    wide.as_fraction(result).to_bits()
}

fn blend_floats(channel: Channel, terms: &[Term]) -> f32 {
    let (precision, least_normal, nan) = match channel {
        Channel::F16 => (10, f16::MIN_POSITIVE.to_f64(), 0x7fff_e000),
        _ => (23, f64::from(f32::MIN_POSITIVE), 0x7fff_ffff),
    };
    let flushed = |value: f64| match channel == Channel::F32 && value.abs() < least_normal {
        true => 0.0_f64.copysign(value),
        false => value,
    };
    let value = |term: &Term| flushed(f32::from_bits(channel.read(term.bits, false)).into());
    let exponent = |value: f64| (value.abs().max(least_normal).to_bits() >> 52) as i32 - 1023;

    // These count even where a weight has been rounded to 0.
    let unweighted: f64 = terms.iter().map(value).sum();
    if unweighted.is_nan() {
        return f32::from_bits(nan);
    } else if unweighted.is_infinite() || terms.iter().all(|term| value(term) == 0.0) {
        return unweighted as f32;
    }

    let slices = [false, true].map(|is_behind| {
        let own = || (terms.iter()).filter(|term| term.is_behind == is_behind && term.weight > 0);
        let top = exponent(own().map(|term| value(term).abs()).fold(0.0, f64::max));
        let unit = power_of_two(top - precision - 4);
        let product = |term: &Term| (value(term) / unit).trunc() * f64::from(term.weight);
        (top, own().map(product).sum::<f64>() * unit / 256.0)
    });
    // The slices are added at an exponent that is a multiple of 4.
    let top = (slices[0].0.max(slices[1].0) + 3) & !3;
    let unit = power_of_two(top - precision - 15);
    let sum = ((slices[0].1 / unit).floor() + (slices[1].1 / unit).floor()) * unit;
    if sum == 0.0 {
        let is_negative = terms.iter().all(|term| value(term).is_sign_negative());
        return if is_negative { -0.0 } else { 0.0 };
    }
    let unit = power_of_two(exponent(sum) - precision);
    flushed((sum / unit).round() * unit) as f32
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
