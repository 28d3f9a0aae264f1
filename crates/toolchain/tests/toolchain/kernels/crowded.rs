//! One function that inlines much of `core` and `alloc`, so that its local arrays serve many calls.

use alloc::format;
use alloc::string::{String, ToString};
use core::cell::{LazyCell, RefCell};
use core::ffi::CStr;
use core::time::Duration;

pub const CASES: u64 = 6;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Mixed {
    Empty,
    Pair(u8, i16),
    Wide { x: u128 },
    Letter(Option<char>),
    Bytes(bool, [u8; 3]),
}

#[inline(never)]
fn mixed(x: u64) -> Mixed {
    match x % 5 {
        0 => Mixed::Empty,
        1 => Mixed::Pair(x as u8, (x >> 9) as i16),
        2 => Mixed::Wide {
            x: (x as u128) << 50,
        },
        3 => Mixed::Letter(char::from_u32(x as u32 & 0x1ffff)),
        _ => Mixed::Bytes(x & 8 > 0, [x as u8, 2, 3]),
    }
}

fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    let mix = |all: u64, word: u64| (all ^ word).wrapping_mul(0x100000001b3).rotate_left(5);
    words.into_iter().fold(17, mix)
}

fn hash_text(text: &str) -> u64 {
    hash(text.bytes().map(u64::from))
}

fn numbers<const N: usize>(x: u64) -> [u64; N] {
    core::array::from_fn(|i| hash([x, i as u64]) >> 20)
}

pub fn case(which: u64, x: u64) -> u64 {
    let numbers = numbers::<12>(x);
    let wide = (x as u128) << 64 | numbers[0] as u128;
    match which {
        0 => {
            let mut all = numbers.map(mixed);
            all.sort();
            hash_text(&format!("{:?}", &all[4..7]))
        }
        1 => {
            let (single, double) = (numbers[0] as f32 / 7.0, numbers[1] as f64);
            hash_text(&format!("{wide:>45} {x:#x} {single:+.3} {double:e}"))
        }
        2 => {
            let text = x.to_string();
            text.parse::<u64>().unwrap()
                ^ text.find("12").unwrap_or(99) as u64
                ^ text.contains("77") as u64
                ^ hash_text(&text.replace('1', "é").to_uppercase())
        }
        3 => {
            let cell = RefCell::new(*LazyCell::new(|| numbers[0]));
            *cell.borrow_mut() ^= 1;
            let value = *cell.borrow();
            value ^ Duration::from_nanos(x).mul_f64(0.5).as_secs()
        }
        // The running sum is changed through a pointer that lies in memory, and then moved.
        4 => hash(
            (-5..=x as i8)
                .rev()
                .step_by(3)
                .flat_map(|i| (0..i.rem_euclid(3)).map(move |j| (i ^ j) as u64))
                .scan(0u64, |sum, value| {
                    *sum = sum.wrapping_add(value);
                    Some(*sum)
                })
                .skip_while(|sum| sum & 1 == 0),
        ),
        _ => {
            let bytes = x.to_le_bytes();
            hash_text(&String::from_utf8_lossy(&bytes))
                ^ bytes.is_ascii() as u64
                ^ CStr::from_bytes_until_nul(&bytes).map_or(0, |text| text.count_bytes() as u64)
        }
    }
}
