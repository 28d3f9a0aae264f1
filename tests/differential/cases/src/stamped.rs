//! Items that `macro_rules!` writes, whose arguments our attributes must leave grouped.

use cuda_std::{address_space, gpu_only, kernel};
use warplab_device::{Plain, View1Mut};

macro_rules! stamp {
    ($sum:expr, $closure:expr, $negative:expr) => {
        #[address_space(constant)]
        static DOUBLED: u32 = $sum * 2;

        #[gpu_only]
        fn tripled() -> u32 {
            $sum * 3
        }

        #[kernel]
        pub fn multiples(mut out: View1Mut<u32>) {
            #![allow(clippy::redundant_closure_call)]
            out[0] = DOUBLED;
            out[1] = tripled();
            out[2] = $sum * 4;
            out[3] = $closure(out[2]);
        }

        #[derive(Clone, Copy, Plain)]
        #[repr(C)]
        pub struct Row(
            pub [u8; $sum * 2],
            pub u32,
            pub [u8; $negative.pow(2) as usize],
            pub [u8; $sum],
        );

        #[gpu_only]
        fn last(values: [u32; $sum * 2]) -> u32 {
            values[values.len() - 1]
        }

        #[kernel]
        pub fn lengths(values: [u32; $sum * 2], row: Row, mut out: View1Mut<[u32; 6 - $sum]>) {
            out[0] = [values.len() as u32, last(values), row.1];
        }
    };
}

stamp!(1 + 2, |x: u32| x + 3, -3i32);
