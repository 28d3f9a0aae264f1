//! Items that `macro_rules!` writes, whose arguments our attributes must leave grouped.

use cuda_std::{address_space, gpu_only, kernel};
use warplab_device::View1Mut;

macro_rules! stamp {
    ($sum:expr, $closure:expr) => {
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
    };
}

stamp!(1 + 2, |x: u32| x + 3);
