//! `printf`, `assert`, `malloc` and `free`.

use warplab_sim::Kind;

use crate::support::*;

const DRIVER: &str = ".extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 list);
    .extern .func (.param .b64 address) malloc(.param .b64 bytes);
    .extern .func free(.param .b64 address);
    .extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);";

fn with_text(text: &str, body: &str) -> Kernel {
    let bytes: Vec<_> = text.bytes().map(|byte| byte.to_string()).collect();
    let prelude = format!("{DRIVER} .global .b8 text[] = {{{}}};", bytes.join(", "));
    kernel(&format!("mov.u64 %rd0, text; {body}")).prelude(&prelude)
}

const PRINT: &str =
    ".local .align 8 .b8 list[16]; st.local.u32 [list], %i; st.local.f64 [list+8], 0.25;
    cvta.local.u64 %rd1, list; call (%result), vprintf, (%rd0, %rd1);";

#[test]
fn threads_print_in_order() {
    let ran = with_text("%d:%.2f \0", PRINT).shape(2, 2).clean();
    assert_eq!(
        (&*ran.report.printed, ran.out[0]),
        ("0:0.25 1:0.25 2:0.25 3:0.25 ", 2)
    );
}

#[test]
fn printing_reads_only_what_is_there() {
    with_text("%d %f %d\0", PRINT).finding(Kind::OutOfBounds);
    assert_eq!(
        with_text("no end", PRINT)
            .finding(Kind::OutOfBounds)
            .element,
        Some(6)
    );
}

#[test]
fn printing_has_a_limit() {
    let printed = with_text("%4000d\0", PRINT)
        .shape(3, 1024)
        .clean()
        .report
        .printed;
    assert!(printed.len() < (8 << 20) + 100 && printed.ends_with("the rest is left out]\n"));
}

#[test]
fn a_failed_assertion_is_a_panic() {
    let finding =
        with_text("n > 0\0", "call __assertfail, (%rd0, %rd0, 7, %rd0, 1);").finding(Kind::Panic);
    assert_eq!(finding.message, "an assertion fails: n > 0");
}

#[test]
fn freed_memory_is_used_again_with_no_race() {
    let body = "mov.u32 %r1, 0; AGAIN: call (%rd1), malloc, (65520);
        st.u32 [%rd1], %i; ld.u32 %result, [%rd1]; call free, (%rd1);
        add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 4; @%p1 bra AGAIN; call free, (0);";
    assert_eq!(
        with_text("\0", body).shape(4, 64).results(),
        each(256, |i| i)
    );
}

#[test]
fn the_heap_holds_eight_mebibytes() {
    let body = "call (%rd1), malloc, (1048576); set.ne.u32.u64 %result, %rd1, 0;";
    assert_eq!(
        with_text("\0", body).results(),
        each(32, |t| if t < 8 { u32::MAX } else { 0 })
    );
    assert_eq!(
        with_text("\0", &body.replace("1048576", "-1")).results(),
        [0; 32]
    );
}

#[test]
fn mistakes_on_the_heap_are_caught() {
    for (mistake, kind, part) in [
        (
            "st.u32 [%rd1+16], 1;",
            Kind::OutOfBounds,
            "past the end of a heap allocation",
        ),
        (
            "call free, (%rd1); st.u32 [%rd1], 1;",
            Kind::OutOfBounds,
            "not allocated",
        ),
        (
            "call free, (%rd1); call free, (%rd1);",
            Kind::OutOfBounds,
            "frees memory",
        ),
        (
            "ld.u32 %r1, [%rd1]; add.u32 %result, %r1, 1;",
            Kind::UninitializedRead,
            "heap",
        ),
    ] {
        let body = format!("call (%rd1), malloc, (16); {mistake}");
        assert_has(&with_text("\0", &body).finding(kind).message, part);
    }
}
