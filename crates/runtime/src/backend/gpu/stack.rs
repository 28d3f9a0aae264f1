//! Room on the stack for kernels that recurse.

use cust::context::{CurrentContext, ResourceLimit};

use super::failure::Explain;
use crate::Result;

/// For each thread. The driver reserves it for as many threads as the GPU can hold.
const BYTES: usize = 16 << 10;

/// The driver sizes the stack itself if it can see how deep the calls go. If not, it gives 1 KiB.
pub(super) fn make_room_for(ptx: &str) -> Result {
    let doing = "reserve a stack for a kernel that may recurse";
    if may_recurse(ptx)
        && CurrentContext::get_resource_limit(ResourceLimit::StackSize).or_explain(doing)? < BYTES
    {
        CurrentContext::set_resource_limit(ResourceLimit::StackSize, BYTES).or_explain(doing)?;
    }
    Ok(())
}

/// Recursion needs a call from a function that is not a kernel.
fn may_recurse(ptx: &str) -> bool {
    let mut in_function = false;
    ptx.split_whitespace().any(|word| {
        in_function = word == ".func" || in_function && word != ".entry";
        in_function && matches!(word, "call" | "call.uni")
    })
}

#[test]
fn only_a_call_from_a_function_may_recurse() {
    assert!(may_recurse(
        ".entry k() { call f; } .func f() { @p call.uni f; }"
    ));
    assert!(!may_recurse(
        ".func f() { ret; } .entry k() { call.uni f; }"
    ));
}
