//! Slices, strings, iterators and sorting.

use crate::value::{bytes, digest};

/// The first 8 to 40 bytes. A length that the compiler knew would have it unroll every loop.
#[inline(never)]
fn some(items: &mut [u8; 40], seed: u64) -> &mut [u8] {
    *items = bytes(seed);
    &mut items[..8 + seed as usize % 33]
}

#[inline(never)]
fn changed(seed: u64, change: fn(&mut [u8], usize)) -> u64 {
    let mut items = [0; 40];
    let items = some(&mut items, seed);
    change(items, seed as usize % 4);
    digest(items.iter().copied())
}

fn read<T>(seed: u64, read: impl FnOnce(&[u8]) -> T) -> T {
    read(some(&mut [0; 40], seed))
}

const TEXT: &str = "Zwölf Boxkämpfer, 12 λ, -7 and 3 🦀 more";

cases! {
    fn comparison(a: u64, b: u64) {
        read(a, |left| read(b, |right| (left == right, left.cmp(right), left.starts_with(&right[..b as usize % 3])))),
        read(a, |items| items[..a as usize % 8].cmp(&items[..b as usize % 8])),
        {
            let [left, right] = [a, b].map(|x| [1, x as i16, (x >> 16) as i16]);
            (left == right, left[..a as usize % 4].cmp(&right[..b as usize % 4]))
        },
        [a, 1, 2, 3, b] == [b, 1, 2, 3, a],
    }

    fn moving(seed: u64) {
        changed(seed, |items, n| items.copy_within(..5, n)),
        changed(seed, |items, n| items.copy_within(3.., n)),
        changed(seed, |items, n| items.copy_within(..items.len() - 3, n)),
        changed(seed, |items, n| items[n..].fill(7)),
        changed(seed, |items, _| items.reverse()),
        changed(seed, |items, n| items.rotate_left(n)),
    }

    fn sorting(seed: u64) {
        changed(seed, |items, _| items.sort_unstable()),
        changed(seed, |items, _| items.sort_by_key(|item| item % 7)),
        [3, 50, 99, 200].binary_search(&(seed as u8)).unwrap_or_else(|place| !place),
    }

    fn iterators(seed: u64) {
        read(seed, |items| digest(items.iter().rev().step_by(3).zip(1u64..).map(|(&x, i)| x as u64 * i))),
        read(seed, |items| digest(items.windows(3).filter(|w| w[0] < w[2]).map(|w| w[1]))),
        read(seed, |items| digest(items.chunks(seed as usize % 5 + 1).filter_map(|c| c.iter().copied().max()))),
        digest((0..seed % 5).flat_map(|i| i..4).chain(Some(seed)).skip_while(|x| x % 2 == 0)),
        read(seed, |items| items.iter().try_fold(0u8, |sum, &x| sum.checked_add(x / 10))),
    }

    fn strings(a: u8) {
        TEXT.get(a as usize % 50..), TEXT.chars().rev().nth(a as usize % 50),
        TEXT.get(a as usize % 50..).and_then(|rest| rest.get(..2)?.parse::<i32>().ok()),
        core::str::from_utf8(&TEXT.as_bytes()[..a as usize % 40]).is_ok(),
    }
}
