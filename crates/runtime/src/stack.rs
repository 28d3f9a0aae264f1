//! Which PTX may need more stack than the driver gives it.

/// For each thread. The driver reserves it for as many threads as the GPU can hold.
pub const BYTES: usize = 16 << 10;

/// Recursion needs a call from a function that is not a kernel.
pub fn may_recurse(ptx: &str) -> bool {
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
