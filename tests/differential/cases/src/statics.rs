//! Statics and constants: large, empty, and holding references.

static TABLE: [u32; 32 << 10] = {
    // Mostly zeros, which keeps the PTX short.
    let (mut table, mut index) = ([0; 32 << 10], 0);
    while index < table.len() {
        table[index] = (index as u32).wrapping_mul(0x9e37_79b9);
        index += 127;
    }
    table
};

static PRIMES: [u16; 5] = [2, 3, 5, 7, 11];
static EMPTY: [u64; 0] = [];
static PARTS: [&[u16]; 3] = [&PRIMES, &[], &[13, 17]];
static MIDDLE: &u16 = &PRIMES[2];
static NAMES: [Option<&str>; 3] = [Some("zero"), None, Some("two")];
static STEPS: [fn(u32) -> u32; 2] = [|x| x / 3, u32::reverse_bits];
static WIDE: [(u8, i128); 2] = [(1, -1 << 70), (2, i128::MAX)];
const SQUARES: [f32; 4] = [0.0, 1.0, 4.0, 9.0];

struct Link(u8, Option<&'static Link>);
static LAST: Link = Link(3, None);
static FIRST: Link = Link(1, Some(&Link(2, Some(&LAST))));

#[repr(C, packed)]
struct Unaligned(u8, &'static u16);
static UNALIGNED: [Unaligned; 2] = [Unaligned(1, &PRIMES[1]), Unaligned(2, &PRIMES[4])];

#[cuda_std::address_space(constant)]
static IN_CONSTANT: [u16; 5] = [10, 20, 30, 40, 50];
static SPACES: [&[u16; 5]; 2] = [&IN_CONSTANT, &PRIMES];
#[cuda_std::address_space(constant)]
static SPACES_IN_CONSTANT: [&[u16; 5]; 2] = [&IN_CONSTANT, &PRIMES];

cases! {
    fn large_table(a: u32) {
        TABLE[a as usize % TABLE.len()], TABLE[a as usize % 259 * 127],
    }

    fn references(a: u8, b: u8) {
        PARTS[a as usize % 3].get(b as usize % 6).copied(), *MIDDLE, EMPTY.get(a as usize).copied(),
        NAMES[a as usize % 3], STEPS[a as usize % 2](b.into()), WIDE[a as usize % 2],
        SQUARES[a as usize % 4],
        core::iter::successors(Some(&FIRST), |link| link.1).nth(a as usize % 4).map(|link| link.0),
        (UNALIGNED[a as usize % 2].0, *{ UNALIGNED[a as usize % 2].1 }),
        SPACES[a as usize % 2][b as usize % 5], SPACES_IN_CONSTANT[a as usize % 2][b as usize % 5],
        (if a > b { &IN_CONSTANT } else { &PRIMES })[b as usize % 5],
        core::ptr::eq(MIDDLE, &PRIMES[a as usize % 5]),
    }
}
