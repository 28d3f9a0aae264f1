//! Keeps a panic from costing a warpgroup the registers that `setmaxnreg` gave it.
//!
//! If a loop can leave to a `trap` from which no way leads to the kernel's end, ptxas holds that loop to
//! the registers that the kernel started with. It then spills, and waits for each `wgmma` at once.

use super::listing::{Code, Edit, insert};
use warplab_ptx::Statement;

/// It never exits, since every GPU has a multiprocessor. ptxas cannot know that.
const SEEMING_EXIT: &str = "{ .reg .b32 %count; .reg .pred %none; mov.u32 %count, %nsmid; \
                            setp.eq.u32 %none, %count, 0; @%none exit; }\n\t";

pub fn add(code: &Code<'_>, edits: &mut Vec<Edit>) {
    let with_opcode = |opcode: &'static str| {
        let has_it = move |one: &&Statement<'_>| {
            (one.instruction()).is_some_and(|one| one.opcode() == opcode && one.guard.is_none())
        };
        code.statements.iter().filter(has_it)
    };
    if with_opcode("setmaxnreg").next().is_some() {
        edits.extend(with_opcode("trap").map(|trap| insert(trap.span.start, SEEMING_EXIT)));
    }
}
