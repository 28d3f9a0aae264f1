//! Loops that count down or wrap round, where a guess at the trip count or at overflow goes wrong.

use crate::value::{bytes, digest};

fn insert_first(items: &mut [u8]) {
    if items.len() >= 2 && items[1] < items[0] {
        let (first, mut place) = (items[0], 1);
        items[0] = items[1];
        while place + 1 < items.len() && items[place + 1] < first {
            items[place] = items[place + 1];
            place += 1;
        }
        items[place] = first;
    }
}

static SQUARES: [u32; 256] = {
    let (mut squares, mut index) = ([0; 256], 0);
    while index < 256 {
        squares[index] = (index * index) as u32;
        index += 1;
    }
    squares
};

/// The element at `offset` from `base`, by address arithmetic that an optimiser may take apart.
#[inline(always)]
fn square_at(base: i64, offset: i64) -> u32 {
    let (table, index) = (SQUARES.as_ptr(), base.wrapping_add(offset));
    let element = table
        .wrapping_offset(base as isize)
        .wrapping_offset(offset as isize);
    if !(0..256).contains(&index) {
        return 1;
    }
    // SAFETY: the index is checked.
    unsafe { *element }
}

cases! {
    fn falling_over_tails(seed: u64) {
        {
            let mut all = bytes::<40>(seed);
            let items = &mut all[..8 + seed as usize % 33];
            if items.len() <= 20 {
                for start in (0..items.len() - 1).rev() {
                    insert_first(&mut items[start..]);
                }
            }
            digest(all)
        },
    }

    fn falling_to_a_high_bound(a: u8, b: u8) for T in [u32, u64] {
        (1..a as T).rev().step_by(3).fold(b as u32, |seen, i| seen.wrapping_mul(seen) ^ i as u32),
        {
            let (mut counter, limit, mut seen) = (a as T, T::MAX - 3 - b as T, b as u32);
            while counter < limit {
                seen = seen.wrapping_mul(seen) ^ 12345;
                counter = counter.wrapping_sub(3);
            }
            (seen, counter)
        },
    }

    fn ending_by_a_wrap(a: u8, b: u8) for T in [u8, u32, u64] {
        {
            let (mut counter, limit, mut seen) = ((a % 16) as T, (b % 16) as T + 8, 0u64);
            while counter < limit {
                seen = seen.wrapping_mul(31).wrapping_add(SQUARES[counter as usize].into());
                counter = counter.wrapping_sub(1);
            }
            (seen, counter)
        },
        {
            let (mut counter, floor, mut rounds) = (T::MAX - (a % 16) as T, (b % 16) as T + 2, 0u32);
            while counter > floor {
                rounds += SQUARES[counter as u8 as usize];
                counter = counter.wrapping_add(3);
            }
            (rounds, counter)
        },
    }

    fn wide_counters(a: u8, b: u8) for T in [u128, i128] {
        {
            let mut cells = bytes::<24>(a.into());
            let (mut counter, end) = (T::from(a), T::from(a) + T::from(b % 7) * 3);
            while counter < end {
                if let Some(cell) = cells.get_mut(counter as usize) {
                    *cell ^= (counter + (5 << 100 | 77) >> 2) as u8;
                }
                counter += 3;
            }
            digest(cells)
        },
        digest((T::from(a)..T::from(b)).step_by(5).map(|counter| SQUARES[counter as usize])),
    }

    fn a_range_that_ends_at_the_greatest_value(a: u8, b: u8) for T in [u16, u32, i32, u64, i64] {
        {
            let (start, mut seen) = (T::MAX - 1, 0u32);
            for i in start..start.saturating_add((a % 17) as T) {
                for j in 0..u32::from(b % 4) {
                    seen = seen.wrapping_mul(31) ^ SQUARES[(j ^ i as u32) as u8 as usize];
                }
            }
            seen
        },
        {
            let (start, mut seen) = (T::MAX - 1, 0u32);
            for i in start..start.saturating_add((a % 17) as T) {
                for j in 0..u32::from(b % 4) {
                    // SAFETY: `seen` is a live local.
                    unsafe { core::ptr::write_volatile(&mut seen, j ^ i as u32) };
                }
            }
            seen
        },
    }

    fn neighbours_across_a_wrap(a: i8, b: u8) {
        [0, 1, 2, 3].map(|step| SQUARES[(a.wrapping_add(step) as isize + 128) as usize]),
        [0, 1, 2, 3].map(|step| SQUARES[b.wrapping_add(step) as usize]),
    }

    /// The counter passes its type's greatest value, so widening it does not commute with a step.
    fn widened_counters(back: u8, count: u8) for T in [i8, i16, i32, u16, u32] {
        {
            let start = T::MAX - (back % 8) as T;
            let counters = (0..count % 12).map(|step| start.wrapping_add(step as T) as i64);
            (
                counters.clone().sum::<i64>(),
                digest(counters.clone().map(|counter| square_at(100 - T::MAX as i64, counter))),
                digest(counters.map(|counter| square_at(-(T::MIN as i64), counter))),
            )
        },
        [0, 1, 2, 3].map(|step| square_at(-(T::MIN as i64), (T::MAX - (back % 4) as T).wrapping_add(step) as i64)),
    }
}
