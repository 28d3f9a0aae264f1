//! Undefined values: where they are born, what they pass through, and where they matter.

use warplab_sim::{Finding, Kind, Severity};

use crate::kernel::Kernel;

#[track_caller]
fn reads_nothing(kernel: Kernel) -> Finding {
    kernel.has_only(Kind::UninitializedRead, Severity::Error)
}

fn uploaded(bytes: u64, mut kernel: Kernel) -> Kernel {
    kernel.uploaded = bytes;
    kernel
}

const COPY: &str =
    "ld.global.u32 %w, [%mine]; mad.wide.u32 %a, %i, 4, %flags; st.global.u32 [%a], %w;";

#[test]
fn copying_an_input_that_was_not_all_uploaded_is_found() {
    uploaded(256, Kernel::new(2, 32, COPY)).stays_silent();
    let finding = reads_nothing(uploaded(202, Kernel::new(2, 32, COPY)));
    assert_eq!((finding.element, finding.count), (Some(50), 14));
}

#[test]
fn padding_may_be_copied_but_a_field_may_not() {
    let copy = |written: &str| {
        let body = format!(
            "st.local.{written} [stack], 1; ld.local.u32 %w, [stack]; st.global.u32 [%mine], %w;"
        );
        Kernel::new(1, 2, &body).data("Pair", 4, &[2]).padding(2..4)
    };
    copy("u16").stays_silent();
    reads_nothing(copy("u8"));
}

#[test]
fn shared_memory_starts_empty_in_every_block() {
    let load = |guard: &str| {
        let body = format!(
            "{guard} @%p st.shared.u32 [%cell], 1; bar.sync 0; ld.shared.u32 %x, [%cell]; st.global.u32 [%mine], %x;"
        );
        Kernel::new(40, 32, &body)
    };
    load("setp.lt.u32 %p, %i, 1280;").stays_silent();
    let finding = reads_nothing(load("setp.lt.u32 %p, %i, 1275;"));
    assert_eq!((finding.element, finding.count), (Some(27), 5));
}

#[test]
fn a_thread_reads_only_the_local_memory_that_it_wrote() {
    let local = |writers: u32| {
        let body = format!(
            "setp.lt.u32 %p, %i, {writers}; @%p st.local.u32 [stack+4], 1;
             ld.local.u32 %x, [stack+4]; mul.lo.u32 %x, %x, 3; st.global.u32 [%mine], %x;"
        );
        Kernel::new(20, 32, &body)
    };
    local(640).stays_silent();
    assert_eq!(reads_nothing(local(637)).count, 3);
}

#[test]
fn adding_to_an_output_reads_it() {
    reads_nothing(
        Kernel::new(2, 32, "red.global.add.u32 [%data], 1;")
            .data("u32", 4, &[1])
            .output(),
    );
    reads_nothing(uploaded(
        0,
        Kernel::new(1, 32, "atom.shared.add.u32 %x, [cells], 1;"),
    ));
    Kernel::new(2, 32, "atom.global.exch.b32 %w, [%mine], 1;")
        .data("u32", 4, &[64])
        .output()
        .stays_silent();
}

#[test]
fn a_fault_is_not_buried_under_what_follows_from_it() {
    let body = "setp.eq.u32 %p, %t, 5; @%p trap;
                st.shared.u32 [%cell], 1; bar.sync 0; ld.shared.u32 %x, [cells+20]; st.global.u32 [%mine], %x;";
    Kernel::new(2, 32, body)
        .data("u32", 4, &[64])
        .output()
        .has_only(Kind::Panic, Severity::Error);
}

#[test]
fn garbage_may_be_copied_anywhere_but_must_not_stay_in_a_buffer() {
    let copy = |to: &str| {
        let body = format!("ld.local.u32 %w, [stack]; {to}, %w;");
        Kernel::new(1, 32, &body)
    };
    copy("st.local.u32 [stack+4]").stays_silent();
    copy("st.shared.u32 [%cell]").stays_silent();
    copy("st.global.u32 [%mine], %w; mov.u32 %w, 0; st.global.u32 [%mine]").stays_silent();
    reads_nothing(copy("st.global.u32 [%mine]"));
}

#[test]
fn a_payload_may_be_loaded_before_its_tag_is_tested() {
    let body = "st.local.u32 [stack], 0;
                ld.local.u32 %w, [stack+4]; ld.local.u32 %z, [stack];
                setp.eq.u32 %p, %z, 0; selp.u32 %y, -1, %w, %p; st.global.u32 [%mine], %y;";
    Kernel::new(1, 32, body).stays_silent();
}

/// `%w` is read from a cell of shared memory that `steps` follow, and `%y` is stored.
/// The cure that the finding names, to write the cell first, silences each of these.
fn after_reading(steps: &str) -> Kernel {
    let body = format!(
        "ld.shared.u32 %w, [%cell];\nsetp.eq.u32 %p, %i, 99; mov.u32 %y, 7;\n{steps}\nst.global.u32 [%mine], %y;"
    );
    let declarations = ".func (.param .b32 out) same(.param .b32 in) {
        .reg .b32 %v; ld.param.b32 %v, [in]; st.param.b32 [out], %v; ret; }";
    let cured = format!("st.shared.u32 [%cell], 0; {body}");
    Kernel::new(1, 32, &cured)
        .after(declarations)
        .stays_silent();
    Kernel::new(1, 32, &body).after(declarations)
}

#[test]
fn garbage_that_is_thrown_away_is_no_mistake() {
    for steps in [
        "add.u32 %z, %w, 1; selp.u32 %y, %z, 7, %p;",
        "mul.f32 %z, %w, %w; @%p mov.u32 %y, %z;",
        "shl.b32 %z, %w, 8; or.b32 %z, %z, 7; and.b32 %y, %z, 255;",
        "shl.b32 %z, %w, 8; add.u32 %z, %z, 7; cvt.u32.u8 %y, %z;",
        "mad.lo.u32 %z, %w, 65536, %t; bfe.u32 %y, %z, 0, 16;",
        "prmt.b32 %y, %t, %w, 0x0123;",
        "mul.lo.u32 %y, %w, 0;",
        "@!%p bra DONE; add.u32 %y, %w, 1; DONE:",
        "setp.eq.u32 %q, %w, 5; and.pred %q, %q, %p; @%q mov.u32 %y, 1;",
        "setp.eq.and.u32 %q, %w, 5, %p; @%q bra DONE; mov.u32 %y, 1; DONE:",
        "or.b32 %z, %w, 1; setp.eq.u32 %q, %z, 0; @%q bra DONE; mov.u32 %y, 1; DONE:",
        "and.b32 %z, %w, 15; setp.lt.u32 %q, %z, 16; @%q bra DONE; mov.u32 %y, 1; DONE:",
        "cvt.rn.f16x2.f32 %z, %w, %t; add.f16x2 %z, %z, %z; and.b32 %y, %z, 0xffff;",
        "setp.lt.u32 %q, %t, 8; selp.u32 %z, 1, %w, %q; shfl.sync.idx.b32 %y, %z, 3, 31, -1;",
        "setp.eq.u32 %q, %t, 0; selp.u32 %z, 1, %w, %q; setp.ne.u32 %q, %z, 0;
         vote.sync.ballot.b32 %z, %q, -1; and.b32 %y, %z, 1; vote.sync.any.pred %q, %q, -1; @%q mov.u32 %y, 2;",
        "call (%z), same, (%w); call (%y), same, (%t);",
    ] {
        println!("{steps}");
        after_reading(steps).stays_silent();
    }
}

#[test]
fn garbage_is_followed_into_a_result() {
    for steps in [
        "mov.u32 %y, %w;",
        "and.b32 %y, %w, 0x100;",
        "selp.u32 %y, 7, %w, %p;",
        "@%p bra DONE; shr.u32 %y, %w, 31; DONE:",
        "setp.eq.u32 %q, %w, 5; selp.u32 %y, 1, 0, %q;",
        "setp.lt.s32 %q, %w, 5; @%q mov.u32 %y, 1;",
        "and.b32 %z, %w, 1; add.u32 %z, %z, 255; and.b32 %y, %z, 256;",
        "mul.f32 %y, %w, 0f00000000;",
        "shl.b32 %y, 1, %w;",
        "add.cc.u32 %z, %w, 1; addc.u32 %y, 0, 0;",
        "st.local.u8 [stack+1], %w; ld.local.s8 %z, [stack+1]; shr.u32 %y, %z, 16;",
        "st.shared.u32 [%cell+128], %w; bar.sync 0; ld.shared.u32 %y, [cells+128];",
        "setp.eq.u32 %q, %t, 3; selp.u32 %z, %w, 1, %q; shfl.sync.idx.b32 %y, %z, 3, 31, -1;",
        "setp.eq.u32 %q, %w, 0; vote.sync.ballot.b32 %y, %q, -1;",
        "redux.sync.add.u32 %y, %w, -1;",
        "call (%y), same, (%w);",
        "call (%z), same, (%t); add.u32 %y, %w, %z;",
    ] {
        println!("{steps}");
        let kernel = after_reading(steps);
        let lines = ["ld.shared.u32 %w", "st.global.u32 [%mine]"].map(|text| kernel.line_of(text));
        let finding = reads_nothing(kernel);
        let labels = finding.labels.iter().map(|label| label.location.line);
        assert_eq!(labels.collect::<Vec<_>>(), lines);
        assert!(
            finding.labels[1]
                .text
                .contains("ends up in element 0 of `data`")
        );
        assert_eq!(finding.buffer.unwrap(), "cells");
    }
}

#[test]
fn garbage_may_not_decide_anything() {
    for (steps, effect) in [
        (
            "and.b32 %z, %w, 4; cvt.u64.u32 %a, %z; add.u64 %a, %a, %flags; ld.global.u32 %y, [%a];",
            "an address",
        ),
        (
            "setp.eq.u32 %q, %w, 0; @%q bra DONE; mov.u32 %y, 8; DONE:",
            "a branch",
        ),
        (
            "setp.eq.u32 %q, %w, 0; @%q st.global.u32 [%mine], 1;",
            "a branch",
        ),
        (
            "setp.eq.u32 %q, %w, 0; bar.red.or.pred %q, 0, %q;",
            "a branch",
        ),
        ("red.global.add.u32 [%flags], %w;", "an atomic"),
        (
            "and.b32 %z, %w, 1; red.global.max.u32 [%flags], %z;",
            "an atomic",
        ),
        ("atom.global.exch.b32 %z, [%mine], %w;", "an atomic"),
    ] {
        let kernel = after_reading(steps);
        let line = kernel.line_of(steps);
        let used = reads_nothing(kernel).labels.remove(1);
        assert!(
            used.text.contains(effect) && used.location.line == line,
            "{steps}: {used:?}"
        );
    }
}

#[test]
fn the_finding_names_the_element_that_was_used_and_not_the_first_that_was_read() {
    let steps = "setp.eq.u32 %q, %t, 21; @%q mov.u32 %y, %w; shfl.sync.bfly.b32 %y, %y, 1, 31, -1;";
    let finding = reads_nothing(after_reading(steps));
    let threads = [0, 1].map(|label| finding.labels[label].thread.unwrap().thread[0]);
    assert_eq!(
        (finding.element, finding.count, threads),
        (Some(21), 1, [21, 20])
    );
}

#[test]
fn a_register_that_only_one_path_writes_is_undefined_on_the_other() {
    let written_below = |limit: u32| {
        let body = format!(
            "setp.lt.u32 %p, %t, {limit}; @%p add.u32 %w, %t, 1;\nmul.lo.u32 %y, %w, 3;\nst.global.u32 [%mine], %y;"
        );
        Kernel::new(1, 32, &body)
    };
    written_below(32).stays_silent();
    let line = written_below(30).line_of("mul.lo");
    let finding = reads_nothing(written_below(30));
    assert_eq!((finding.labels[0].location.line, finding.count), (line, 2));
}

#[test]
fn a_constant_that_only_one_path_sets_is_undefined_on_the_other() {
    for set in ["@%p mov.u32 %w, 7;", "@!%p bra past; mov.u32 %w, 7; past:"] {
        let set_below = |limit: u32| {
            let body = format!("setp.lt.u32 %p, %t, {limit}; {set} st.global.u32 [%mine], %w;");
            Kernel::new(1, 32, &body)
        };
        set_below(32).stays_silent();
        assert_eq!(reads_nothing(set_below(1)).count, 31);
    }
}

#[test]
fn an_asynchronous_copy_carries_garbage_and_the_zeros_after_a_short_one_are_none() {
    let copy = |bytes: u64, read: u32| {
        let body = format!(
            "cp.async.ca.shared.global [%cell], [%mine], 4, {read}; cp.async.wait_all;
             ld.shared.u32 %w, [%cell]; mad.wide.u32 %a, %i, 4, %flags; st.global.u32 [%a], %w;"
        );
        uploaded(bytes, Kernel::new(1, 32, &body))
    };
    copy(128, 4).stays_silent();
    copy(126, 2).stays_silent();
    let finding = reads_nothing(copy(126, 4));
    assert_eq!(
        (finding.buffer.unwrap(), finding.element),
        ("data".into(), Some(31))
    );
}

#[test]
fn printing_garbage_is_a_use() {
    let print = |store: &str| {
        let body = format!(
            "{store} mov.u64 %a, stack; cvta.local.u64 %a, %a; mov.u64 %mine, text; cvta.global.u64 %mine, %mine;
             call (%x), vprintf, (%mine, %a);"
        );
        Kernel::new(1, 1, &body).after(
            ".global .b8 text[3] = {37, 100, 0};
             .extern .func (.param .b32 count) vprintf(.param .b64 text, .param .b64 list);",
        )
    };
    print("st.local.u32 [stack], 1;").stays_silent();
    assert!(
        reads_nothing(print("")).labels[0]
            .text
            .contains("is printed")
    );
}

/// Each thread adds 1 to the first byte of the word at `%a`, as compilers spell an atomic byte.
const ADD_TO_BYTE: &str = "ld.relaxed.gpu.u32 %w, [%a];
    AGAIN: add.u32 %z, %w, 1; xor.b32 %z, %z, %w; and.b32 %z, %z, 255; xor.b32 %z, %z, %w;
    atom.cas.b32 %y, [%a], %w, %z; setp.ne.u32 %p, %y, %w; mov.u32 %w, %y; @%p bra AGAIN;
    bar.sync 0; ld.u8 %y, [%a]; mad.wide.u32 %a, %i, 4, %flags; st.global.u32 [%a], %y;";

#[test]
fn an_atomic_byte_needs_no_value_in_its_neighbours() {
    let with = |first: &str| {
        let body = format!(
            "mov.u64 %a, cells; cvta.shared.u64 %a, %a; setp.eq.u32 %p, %t, 0; @%p st.u8 [%a{first}], 0;
             bar.sync 0; {ADD_TO_BYTE}"
        );
        Kernel::new(1, 64, &body)
    };
    with("").stays_silent();
    reads_nothing(with("+1"));
    reads_nothing(with("+4"));
}

#[test]
fn an_atomic_byte_may_be_the_last_of_its_array_but_nothing_past_it_may_change() {
    let at_the_end = |steps: &str| {
        Kernel::new(1, 32, &format!("add.u64 %a, %data, 4; {steps}")).data("u8", 1, &[5])
    };
    at_the_end(ADD_TO_BYTE).stays_silent();
    at_the_end("red.or.b32 [%a], 0x80;").stays_silent();
    for steps in [
        "red.or.b32 [%a], 0x100;",
        "red.add.u32 [%a], 1;",
        "ld.u32 %w, [%a];",
    ] {
        at_the_end(steps).has_only(Kind::OutOfBounds, Severity::Error);
    }
    reads_nothing(at_the_end(
        "ld.relaxed.gpu.u32 %w, [%a]; mad.wide.u32 %a, %i, 4, %flags; st.u32 [%a], %w;",
    ));
}
