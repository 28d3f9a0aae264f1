//! A thread has the stack that it would have on a GPU.

use warplab_sim::{Kind, Severity};

use crate::support::*;

/// `down(n)` calls itself `n` times. `before` and `after` stand around that call.
fn recursion(depth: u32, before: &str, after: &str) -> Kernel {
    let down = format!(
        ".func _Z4downj(.reg .u32 %n) {{ .reg .u32 %less, %v<8>; .reg .u64 %a; .reg .pred %end;
        {before} setp.eq.u32 %end, %n, 0; @%end ret;
        sub.u32 %less, %n, 1; call _Z4downj, (%less); {after} ret; }}"
    );
    kernel(&format!("call _Z4downj, ({depth});")).prelude(&down)
}

fn array(bytes: u32) -> String {
    format!(".local .b8 array[{bytes}]; mov.u64 %a, array;")
}

fn severity(kernel: Kernel) -> Severity {
    kernel.finding(Kind::StackOverflow).severity
}

#[test]
fn endless_recursion_overflows_the_stack() {
    for local in ["", ".local .b8 frame[100000];"] {
        let prelude = format!(".func again() {{ {local} call again; ret; }}");
        for no_check in [false, true] {
            let finding = kernel("call again;")
                .prelude(&prelude)
                .with(|options| options.no_check = no_check)
                .finding(Kind::StackOverflow);
            assert_eq!(
                (&*finding.message, finding.severity, finding.count),
                ("a thread overflows its stack", Severity::Error, 32)
            );
        }
    }
}

#[test]
fn frames_that_cannot_fit_are_an_error_and_those_that_may_not_a_warning() {
    let with_arrays = |depth| recursion(depth, &array(1000), "");
    with_arrays(14).clean();
    assert_eq!(severity(with_arrays(15)), Severity::Warning);
    let finding = with_arrays(16).finding(Kind::StackOverflow);
    assert_eq!(finding.severity, Severity::Error);
    assert_has(
        &finding.labels[0].text,
        "17 calls deep, and needs at least 17,136 bytes",
    );
    assert_has(
        &finding.notes[0],
        "each call of `down` takes at least 1,008",
    );
    recursion(16, &array(100), "").clean();
}

#[test]
fn only_registers_that_must_be_kept_count() {
    let keeping = |make: fn(u32) -> String| {
        let kept = (0..8).map(|v| format!("st.global.u32 [sink], %v{v};"));
        let before = format!(".global .u32 sink; {}", String::from_iter((0..8).map(make)));
        recursion(500, &before, &String::from_iter(kept)).shape(1, 1)
    };
    let loaded = keeping(|v| format!("ld.global.u32 %v{v}, [sink];"));
    assert_eq!(severity(loaded), Severity::Error);
    let recomputed = keeping(|v| format!("add.u32 %v{v}, %n, {v};"));
    assert_eq!(severity(recomputed), Severity::Warning);
}

#[test]
fn the_driver_sizes_a_stack_that_does_not_recurse() {
    let called = format!(".func big() {{ .reg .u64 %a; {} ret; }}", array(100_000));
    kernel("call big;").prelude(&called).clean();
    assert_eq!(severity(recursion(0, &array(100_000), "")), Severity::Error);
    kernel(".local .b8 own[100000]; mov.u64 %rd1, own;").clean();
}

#[test]
fn alloca_counts_in_each_thread_until_it_is_given_back() {
    let allocating = |bytes: u32, between: &str| {
        kernel(&format!(
            "mul.wide.u32 %rd1, %t, {bytes}; stacksave.u64 %rd3;
            alloca.u64 %rd2, %rd1; {between} alloca.u64 %rd2, %rd1;"
        ))
    };
    let finding = allocating(300, "").finding(Kind::StackOverflow);
    assert_eq!((finding.severity, finding.count), (Severity::Error, 4));
    allocating(300, "stackrestore.u64 %rd3;").clean();
    allocating(200, "").clean();
}
