//! Local arrays, which may share memory only once one of them has ended.

#[inline(never)]
fn fill(items: &mut [u64], seed: u64) {
    for (item, i) in items.iter_mut().zip(0..) {
        *item = seed.rotate_left(i);
    }
}

fn digit_counts<T: Copy + From<u8> + core::ops::AddAssign>(mut x: u64) -> [T; 4] {
    let mut counts = [0.into(); 4];
    while x != 0 {
        counts[x as usize % 4] += 1.into();
        x >>= 2;
    }
    counts
}

cases! {
    fn an_array_returned_before_another_begins(a: u64, b: u64) for T in [u8, u16, u64] {
        {
            let table = digit_counts::<T>(a);
            let mut later = [0; 8];
            fill(&mut later, b);
            table[later[a as usize % 8] as usize % 4]
        },
        {
            let table = {
                let [w, x, y, z] = digit_counts::<T>(a);
                [x, w, z, y]
            };
            let mut later = [0; 8];
            fill(&mut later, b);
            table[later[a as usize % 8] as usize % 4]
        },
    }
}
