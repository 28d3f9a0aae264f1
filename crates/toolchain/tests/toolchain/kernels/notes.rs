#![no_std]

use core::sync::atomic::{AtomicU32, Ordering};
use cuda_std::{kernel, shared_array, thread};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Body {
    tag: u8,
    position: [f32; 3],
    mass: f64,
}

#[no_mangle]
#[cuda_std::address_space(constant)]
static mut WEIGHTS: [f32; 4] = [0.0; 4];

#[kernel(max_threads = 128, min_blocks = 3)]
pub unsafe fn named(input: &[f32], _nothing: (), body: Body, out: *mut f32) {
    let tile = shared_array![f32; 128];
    let (left, right) = (shared_array![u16; 128], shared_array![[u8; 4]; 128]);
    let t = thread::thread_idx_x() as usize;
    *tile.add(t) = input[t] * body.position[1] * WEIGHTS[t % 4];
    *left.add(t) = body.tag.into();
    *right.add(t) = [t as u8; 4];
    thread::sync_threads();
    *out = *tile.add(t ^ 1) + *left.add(t ^ 1) as f32 + (*right.add(t ^ 1))[0] as f32 + body.mass as f32;
}

#[kernel]
pub fn reread(values: &mut [u32], flags: &[AtomicU32]) {
    let before = values[0];
    thread::sync_threads();
    flags[0].store(before ^ values[0], Ordering::Relaxed);
}

#[kernel]
pub fn panics(input: &[u64], out: &mut [u64]) {
    let (case, n) = (input[0], input[1]);
    out[0] = match case {
        0 => input[n as usize],
        1 => input[1..n as usize].iter().sum(),
        2 => panic!("a literal {{message}}"),
        3 => panic!("{n} is over {}", case),
        4 => n.checked_sub(100).unwrap(),
        5 => n.checked_sub(100).expect("too small"),
        6 => u8::try_from(n * 100).unwrap().into(),
        7 => n / (n - 7),
        8 => { assert!(n < 5); n }
        9 => { assert_eq!(n, 5); n }
        10 => { cuda_std::assert_ne!(n, 7, "not seven"); n }
        11 => n.checked_sub(200).unwrap(),
        12 => { assert_eq!(n, 5, "n is {}, in case {case}", n); n }
        13 => todo!("case {case:>3}"),
        14 => { let text = "a text in a variable"; panic!("{}", text) }
        15 => { assert_ne!(n, 7); n }
        16 => { let cell = core::cell::RefCell::new(n); let _held = cell.borrow(); cell.replace(0) }
        17 => { out.copy_from_slice(input); n }
        18 => input[..=n as usize - 5].iter().sum(),
        _ => CHECKED,
    };
}

const fn checked(n: u64) -> u64 {
    assert!(n > 0, "a constant may still panic");
    n
}
const CHECKED: u64 = checked(1);
