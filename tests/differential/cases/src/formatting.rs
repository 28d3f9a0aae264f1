//! `core::fmt`, and parsing.

use alloc::{format, string::String};

#[derive(Debug)]
#[allow(dead_code)]
struct Reading<'a> {
    valid: Option<bool>,
    place: (i16, u64),
    name: &'a str,
}

cases! {
    fn integers_as_text(a: i128) {
        format!("{} {:+08} {:>w$}", a as u8, a as i32, a as u8 as char, w = a as usize % 12),
        format!("{a} {:e}", a as u32),
        format!("{:x} {:#06X} {:o} {:b} {a:#x}", a as u32, a as u8, a as i64, a as i16),
        format!("{:?} {:02x?}", a as i8, (a as u32).to_le_bytes()),
        format!("{a}").parse::<i64>().ok(),
        u128::from_str_radix(&format!("{a:x}"), 16).ok(),
    }

    fn floats_as_text(a: T) for T in [f32, f64] {
        format!("{a:?} {a:e}"),
        format!("{a:9.3} {a:+.7e}"),
        format!("{a:e}").parse::<T>().ok(),
        format!("{:.25e}", a as f64 / 3.0).parse::<T>().ok(),
    }

    fn derived_debug(a: u64) {
        {
            let name = ["tab\t", "\"é\"", ""][a as usize % 3];
            let reading = Reading { valid: (a != 0).then_some(a > 9), place: (a as i16, a), name };
            format!("{reading:?} {reading:#?}")
        },
    }

    fn letters(a: u16) {
        char::from_u32(a.into()).filter(|&letter| letter < 'ɐ').map(|letter| {
            let classes = [letter.is_alphabetic(), letter.is_whitespace(), letter.is_numeric()];
            (classes, letter.to_uppercase().collect::<String>())
        }),
    }
}
