//! Calls that never return once `flag[0]` is 0, and have no other effect.

use cuda_std::kernel;
use warplab_device::{View1, View1Mut};

fn wait(flag: &u32) {
    #[allow(clippy::while_immutable_condition)]
    while *flag == 0 {}
}

#[inline(never)]
#[allow(clippy::empty_loop)]
fn hang() -> ! {
    loop {}
}

fn ping(flag: u32) -> u32 {
    if flag == 0 { elsewhere::pong(flag) } else { 7 }
}

/// A module is compiled apart, so this cycle shows only once they are linked.
mod elsewhere {
    pub fn pong(flag: u32) -> u32 {
        super::ping(flag)
    }
}

#[kernel]
pub fn wait_in_a_helper(flag: View1<u32>, mut out: View1Mut<u32>) {
    wait(&flag[0]);
    out[0] = 7;
}

#[kernel]
pub fn hang_in_a_helper(flag: View1<u32>, mut out: View1Mut<u32>) {
    if flag[0] == 0 {
        hang();
    }
    out[0] = 7;
}

#[kernel]
pub fn recurse_for_ever(flag: View1<u32>, mut out: View1Mut<u32>) {
    out[0] = ping(flag[0]);
}
