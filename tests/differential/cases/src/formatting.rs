//! `core::fmt`. Floats and hexadecimal are left out, as libnvvm takes very long over them.

use alloc::format;

#[derive(Debug)]
#[allow(dead_code)]
struct Reading {
    valid: Option<bool>,
}

cases! {
    fn format(a: i128) {
        format!("{} {:+08} {:>w$}", a as u8, a as i32, a as u8 as char, w = a as usize % 12),
        format!("{a}"),
        format!("{:?}", Reading { valid: (a != 0).then_some(a > 0) }),
    }
}
