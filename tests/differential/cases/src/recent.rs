//! The syntax and the library items of recent Rust.

use core::hint::select_unpredictable;
use core::num::{NonZero, Saturating};
use core::pin::pin;
use core::task::{Context, Poll, Waker};

use crate::value::{bytes, digest};

fn halved_sum(a: u32, b: u32) -> u32 {
    let Some(sum) = a.checked_add(b) else {
        return 7;
    };
    if let Some(half) = NonZero::new(sum / 2)
        && half.get() > b
    {
        return half.get();
    }
    sum
}

trait Number {
    fn value(&self) -> u32;
}

trait Digits: Number {
    fn digits(&self) -> u32;
}

impl Number for u32 {
    fn value(&self) -> u32 {
        *self
    }
}

impl Digits for u32 {
    fn digits(&self) -> u32 {
        self.checked_ilog10().map_or(1, |log| log + 1)
    }
}

#[inline(never)]
fn through_a_supertrait(number: &dyn Digits) -> (u32, u32) {
    (number.digits(), (number as &dyn Number).value())
}

/// The result of a future that waits `a % 4` times, and how often it was polled.
fn polled(a: u32, b: u32) -> (u32, u32) {
    let mut waits = a % 4;
    let wait = core::future::poll_fn(|_| match waits.checked_sub(1) {
        Some(fewer) => {
            waits = fewer;
            Poll::Pending
        }
        None => Poll::Ready(a),
    });
    let mix = async |x: u32| x.rotate_left(5) ^ b;
    let mut future = pin!(async { mix(wait.await).await });
    for polls in 1.. {
        if let Poll::Ready(value) = future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            return (value, polls);
        }
    }
    unreachable!()
}

cases! {
    fn syntax(a: u32, b: u32) {
        halved_sum(a, b), through_a_supertrait(&a), polled(a, b),
        match a { ..16 => 0, 16..256 => const { 3u32.pow(4) }, 256.. => b },
        c"warp".to_bytes_with_nul()[a as usize % 5],
    }

    fn recent_integers(a: T, b: T) for T in [u8, i8, u16, i32, u32, i64, u64, u128, i128] {
        a.midpoint(b), a.checked_ilog2(), a.checked_ilog10(), a.max(0).isqrt(),
        a.unbounded_shl(b as u8 as u32), a.unbounded_shr(b as u8 as u32),
        (Saturating(a) * Saturating(b)).0, select_unpredictable(a < b, a, b),
    }

    fn carries(a: T, b: T) for T in [u8, u32, u64, u128] {
        a.carrying_add(b, a > b), a.borrowing_sub(b, a < b), a.carrying_mul_add(b, a, b),
        a.div_ceil(b | 1), a.checked_next_multiple_of(b), a.is_multiple_of(b),
    }

    fn recent_floats(a: T, b: T) for T in [f32, f64] {
        a.round_ties_even(), a.next_up(), a.next_down(), a.midpoint(b),
    }

    fn recent_slices(seed: u64, n: u8) {
        {
            let all = bytes::<23>(seed);
            let (words, rest) = all[..n as usize % 24].as_chunks();
            (digest(words.iter().map(|word| u32::from_le_bytes(*word))), rest.len())
        },
        bytes::<23>(seed).chunk_by(|a, b| a <= b).count(),
        core::array::from_fn::<_, 5, _>(|i| seed.rotate_left(i as u32) as u16),
        {
            let mut all = bytes::<9>(seed);
            if let Ok([a, b]) = all.get_disjoint_mut([n as usize % 10, 4]) {
                core::mem::swap(a, b);
            }
            all
        },
    }
}
