//! `alloc`, on the GPU's heap.

use crate::value::{bytes, digest};
use alloc::collections::VecDeque;
use alloc::{boxed::Box, rc::Rc, string::String, sync::Arc, vec, vec::Vec};
use core::cell::RefCell;

struct Node(u8, Option<Box<Node>>);

#[repr(align(256))]
struct Page(u64);

#[inline(never)]
fn address<T>(value: &T) -> usize {
    // SAFETY: it reads a local variable.
    unsafe { core::ptr::read_volatile(&(value as *const T as usize)) }
}

cases! {
    fn vectors(seed: u64) {
        {
            let mut items: Vec<u32> = bytes::<12>(seed).iter().filter(|&&x| x > 60).map(|&x| x.into()).collect();
            items.insert(0, 7);
            items.extend(vec![0; seed as usize % 9]);
            items.retain(|x| x % 3 != 1);
            items.dedup();
            (items.pop(), digest(items))
        },
        {
            let mut queue = VecDeque::new();
            for byte in bytes::<12>(seed) {
                if byte % 2 == 0 { queue.push_back(byte) } else { queue.push_front(byte) }
            }
            digest(queue)
        },
        bytes::<6>(seed).iter().map(|&byte| byte as char).collect::<String>(),
    }

    fn boxes(seed: u64) {
        {
            let list = bytes::<5>(seed).iter().fold(None, |rest, &x| Some(Box::new(Node(x, rest))));
            digest(core::iter::successors(list.as_deref(), |node| node.1.as_deref()).map(|node| node.0))
        },
        {
            let owned = vec![seed; 2];
            let call: Box<dyn FnOnce(u64) -> u64> =
                if seed % 2 == 0 { Box::new(move |x| owned[1] ^ x) } else { Box::new(|x| x) };
            call(5)
        },
        {
            let cell = Rc::new(RefCell::new(seed));
            let other = cell.clone();
            *other.borrow_mut() ^= 3;
            (cell.take(), Rc::strong_count(&cell))
        },
        {
            let shared = Arc::new(seed);
            (*shared.clone(), Arc::try_unwrap(shared).ok())
        },
        {
            let page = Box::new(Page(seed));
            (address(&*page) % 256, page.0)
        },
    }
}
