//! `alloc`'s sorts, trees and lists.

use crate::value::{bytes, digest};
use alloc::collections::{BTreeMap, BinaryHeap, LinkedList};
use alloc::{string::String, vec::Vec};

/// Up to 63 bytes: the stable sort inserts up to 20, and merges more.
#[inline(never)]
fn some(seed: u64) -> Vec<u8> {
    bytes::<64>(seed)[..seed as usize % 64].to_vec()
}

fn changed(seed: u64, change: impl FnOnce(&mut Vec<u8>)) -> u64 {
    let mut items = some(seed);
    change(&mut items);
    digest(items)
}

cases! {
    fn stable_sorts(seed: u64) {
        changed(seed, |items| items.sort()),
        changed(seed, |items| items.sort_by(|a, b| (b % 5).cmp(&(a % 5)))),
    }

    fn medians(seed: u64) {
        {
            let mut items = some(seed | 1);
            let middle = items.len() / 2;
            *items.select_nth_unstable(middle).1
        },
    }

    fn trees(seed: u64) {
        {
            let mut counts = BTreeMap::new();
            for byte in some(seed) {
                *counts.entry(byte % 50).or_insert(0u32) += 1;
            }
            let removed = counts.remove(&(seed as u8 % 50));
            (removed, digest(counts.range(10..).map(|(&key, &count)| count << 8 | u32::from(key))))
        },
        {
            let mut heap = BinaryHeap::from(some(seed));
            heap.push(seed as u8);
            digest(core::iter::from_fn(|| heap.pop()))
        },
    }

    fn lists_and_strings(seed: u64) {
        {
            let mut list: LinkedList<u8> = bytes::<6>(seed).into_iter().collect();
            let mut tail = list.split_off(seed as usize % 7);
            tail.append(&mut list);
            digest(tail)
        },
        changed(seed, |items| drop(items.splice(..items.len() / 3, [1, 2]))),
        String::from_utf8_lossy(&some(seed)).replace("a", "bc").split('\u{fffd}').collect::<Vec<_>>().join("-"),
    }
}
