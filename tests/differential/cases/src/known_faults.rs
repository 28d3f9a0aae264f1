//! What is still compiled wrongly. The suite fails once one of these agrees: move it to its group then.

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

cases! {
    /// libnvvm 12.2 concludes from the bounds check that the loop runs once.
    fn falling_loop_over_tails(seed: u64) {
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
}
