//! Kernels that take a value after a `u32`, and store what they were given.

use cuda_std::kernel;
use warplab_device::{Plain, View1Mut};

macro_rules! structs {
    ($($(#[$repr:meta])* $name:ident $fields:tt;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Plain)]
        #[repr(C)]
        $(#[$repr])*
        pub struct $name $fields;
    )*};
}

structs! {
    Pair(pub u8, pub f64);
    Nested(pub u16, pub [Pair; 2], pub [u8; 3]);
    Wide(pub u8, pub [u128; 2]);
    #[repr(align(8))] Align8(pub [u8; 8]);
    #[repr(align(16))] Align16(pub [f32; 4]);
    #[repr(align(32))] Align32(pub u64, pub u8);
    #[repr(packed)] Packed(pub u8, pub u64, pub u16);
}

macro_rules! echo {
    ($($name:ident: $type:ty),*) => {$(
        #[kernel]
        pub fn $name(before: u32, value: $type, after: u8, mut out: View1Mut<$type>, mut others: View1Mut<u32>) {
            out[0] = value;
            others[0] = before;
            others[1] = after.into();
        }
    )*};
}

echo! {
    echo_i8: i8, echo_u128: u128, echo_bytes: [u8; 3], echo_array: [f64; 5], echo_wide_array: [i128; 2],
    echo_pair: Pair, echo_nested: Nested, echo_wide: Wide, echo_packed: Packed,
    echo_align8: Align8, echo_align16: Align16, echo_align32: Align32
}

/// Its fields lie elsewhere on the GPU, although its size is the same.
#[derive(Clone, Copy, Plain)]
#[repr(C)]
pub struct Shifty {
    #[cfg(target_os = "cuda")]
    pub first: [u16; 1],
    #[cfg(not(target_os = "cuda"))]
    pub first: [u16; 2],
    pub second: u16,
    pub third: u64,
}

#[kernel]
pub fn shifty(value: Shifty, mut out: View1Mut<u16>) {
    out[0] = value.second;
}
