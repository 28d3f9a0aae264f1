//! Closures, `dyn`, function pointers, recursion, and values of awkward shapes across real calls.

use crate::value::{bytes, digest};
use core::cell::Cell;

trait Animal {
    fn legs(&self, pairs: u8) -> u64;
    fn sizes(&self) -> [u64; 3] {
        [self.legs(1), self.legs(2), 9]
    }
}

struct Snake;
struct Centipede(u64);

impl Animal for Snake {
    fn legs(&self, _: u8) -> u64 {
        0
    }
}

impl Animal for Centipede {
    fn legs(&self, pairs: u8) -> u64 {
        self.0.wrapping_mul(pairs.into())
    }
}

#[inline(never)]
fn ask(animal: &dyn Animal, pairs: u8) -> (u64, [u64; 3], usize) {
    let size = core::mem::size_of_val(animal);
    (animal.legs(pairs), animal.sizes(), size)
}

#[inline(never)]
fn twice(step: &mut dyn FnMut(i8) -> i16) -> i16 {
    step(-3).wrapping_add(step(100))
}

fn ackermann(m: u32, n: u32) -> u32 {
    match (m, n) {
        (0, _) => n + 1,
        (_, 0) => ackermann(m - 1, 1),
        _ => ackermann(m - 1, ackermann(m, n - 1)),
    }
}

/// Each level lends its own array to the next, so the frames are real: some KiB in all.
#[inline(never)]
fn descend(depth: u8, above: &[u8; 32]) -> u64 {
    let here = bytes(digest(*above));
    let below = depth.checked_sub(1).map_or(0, |next| descend(next, &here));
    below.rotate_left(5) ^ u64::from(above[below as usize % 32])
}

struct Counted<'a>(&'a Cell<u64>, u64);

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() * 10 + self.1);
    }
}

/// Chooses at run time, and returns the choice through an indirect call of the given ABI.
macro_rules! either {
    ($abi:literal, $type:ty, $first:expr, $a:expr, $b:expr) => {{
        #[allow(improper_ctypes_definitions)]
        extern $abi fn left(_: u8, a: $type, _: $type) -> $type {
            a
        }
        #[allow(improper_ctypes_definitions)]
        extern $abi fn right(_: u8, _: $type, b: $type) -> $type {
            b
        }
        let both = [right, left];
        // SAFETY: it reads an element of the array.
        unsafe { core::ptr::read_volatile(&both[$first as usize])(1, $a, $b) }
    }};
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Wide(u8, u128, [i128; 2]);

#[derive(Clone, Copy)]
#[repr(C)]
struct Pair(bool, f64);

cases! {
    fn dynamic(a: u64, b: u8) {
        ask(if a % 3 == 0 { &Snake } else { &Centipede(7) }, b),
        ask(&Centipede(a), b),
        {
            let mut calls = a as i16;
            let result = twice(&mut |x| {
                calls = calls.wrapping_add(1);
                calls.wrapping_mul(x.into())
            });
            (result, calls)
        },
        {
            let table: [Option<fn(u64) -> u64>; 4] = [Some(u64::swap_bytes), None, Some(|x| !x), Some(|x| x / 3)];
            table[b as usize % 4].map(|function| function(a))
        },
    }

    fn recursion(a: u64) {
        ackermann(a as u32 % 3, (a >> 8) as u32 % 6),
        descend(a as u8 % 48, &bytes(a)),
    }

    fn drop_order(a: u8) {
        {
            let log = Cell::new(0);
            let (first, second) = (Counted(&log, 1), Counted(&log, 2));
            if a % 2 == 0 {
                drop(first);
            }
            drop([Some(second), (a % 3 == 0).then(|| Counted(&log, 3))]);
            log.get()
        },
    }

    fn rust_abi(a: u128, b: u8) {
        either!("Rust", i8, b % 2, a as i8, -1) as i64,
        either!("Rust", bool, b % 2, a > 9, true),
        either!("Rust", u128, b % 2, a, !a),
        either!("Rust", Option<u128>, b % 2, Some(a), None),
        either!("Rust", (bool, i16), b % 2, (a > 9, a as i16), (true, -2)),
        either!("Rust", [u8; 3], b % 2, bytes(a as u64), [1; 3]),
        either!("Rust", [u8; 5], b % 2, bytes(a as u64), [1; 5]),
        either!("Rust", [u8; 7], b % 2, bytes(a as u64), [1; 7]),
        either!("Rust", [u16; 3], b % 2, [a as u16, 2, 3], [1; 3]),
        either!("Rust", [f32; 3], b % 2, [a as f32, 2.0, 3.0], [1.0; 3]),
    }

    fn c_abi(a: u128, b: u8) {
        either!("C", i8, b % 2, a as i8, -1) as i64,
        either!("C", u128, b % 2, a, !a),
        either!("C", [u8; 3], b % 2, bytes(a as u64), [1; 3]),
        either!("C", (u8, u32, u16), b % 2, (b, a as u32, 3), (4, 5, 6)),
        either!("C", Option<u128>, b % 2, Some(a), None),
        either!("C", &'static str, b % 2, "left", "right"),
        {
            let pair = either!("C", Pair, b % 2, Pair(a > 9, a as f64), Pair(true, 0.5));
            (pair.0, pair.1)
        },
        {
            let wide = either!("C", Wide, b % 2, Wide(b, a, [-1, a as i128]), Wide(1, 2, [3, 4]));
            (wide.0, wide.1, wide.2)
        },
    }
}
