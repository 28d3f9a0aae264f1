//! Reads of memory that holds no value, and outputs that get none.

use warplab_sim::{Finding, Kind, Severity};

use crate::kernel::Kernel;

fn reads_nothing(kernel: Kernel) -> Finding {
    kernel.has_only(Kind::UninitializedRead, Severity::Error)
}

fn leaves_gaps(kernel: Kernel) -> Finding {
    kernel
        .output()
        .has_only(Kind::UnwrittenOutput, Severity::Error)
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
fn padding_may_be_copied_but_not_used() {
    let padded = |bytes, body| uploaded(bytes, Kernel::new(1, 2, body).data("Pair", 8, &[1]));
    padded(4, COPY).stays_silent();
    reads_nothing(padded(0, COPY));
    reads_nothing(padded(
        4,
        &COPY.replace("mad.wide", "mul.lo.u32 %w, %w, 3; mad.wide"),
    ));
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
fn a_grid_that_is_rounded_down_gets_the_right_size() {
    let store = |blocks| {
        Kernel::new(
            blocks,
            256,
            "setp.lt.u32 %p, %i, 1000; @%p st.global.u32 [%mine], 1;",
        )
        .data("u32", 4, &[1000])
    };
    store(4).output().stays_silent();
    let finding = leaves_gaps(store(3));
    assert_eq!((finding.element, finding.count), (Some(768), 232));
    assert!(
        finding.notes[0].ends_with("768..1000") && finding.help.contains("4 blocks"),
        "{finding:#?}"
    );
}

#[test]
fn an_image_gets_the_grid_that_covers_it() {
    let image = |grid: [u32; 3], block: [u32; 3]| {
        let body = "mov.u32 %x, %ctaid.y; mov.u32 %y, %ntid.y; mov.u32 %z, %tid.y; mad.lo.u32 %y, %x, %y, %z;
                    setp.lt.u32 %p, %i, 76; setp.lt.and.u32 %p, %y, 62, %p;
                    mad.wide.u32 %a, %y, 304, %mine; @%p st.global.u32 [%a], 1;";
        let mut kernel = Kernel::new(1, 1, body).data("u32", 4, &[62, 76]);
        (kernel.launch.grid, kernel.launch.block) = (grid, block);
        kernel
    };
    image([5, 4, 1], [16, 16, 1]).output().stays_silent();
    for (grid, block) in [
        ([4, 3, 1], [16, 16, 1]),
        ([4, 5, 1], [16, 16, 1]),
        ([5, 1, 1], [16, 16, 1]),
        ([19, 1, 1], [256, 1, 1]),
    ] {
        let help = leaves_gaps(image(grid, block)).help;
        let expected = if grid == [4, 5, 1] {
            "grid of 5x5"
        } else {
            "grid of 5x4"
        };
        assert!(help.contains(expected), "{grid:?}: {help}");
    }
}

#[test]
fn a_gap_that_the_launch_does_not_explain_is_not_blamed_on_it() {
    let finding = leaves_gaps(
        Kernel::new(
            4,
            8,
            "setp.lt.u32 %p, %i, 31; @%p st.global.u32 [%mine], 1;",
        )
        .data("u32", 4, &[32]),
    );
    assert_eq!(finding.notes, ["not written: 31..32"]);
}

#[test]
fn an_element_is_written_when_all_but_its_padding_is() {
    let half = || Kernel::new(1, 32, "st.global.u16 [%mine], 1;");
    half().data("Padded", 4, &[32]).output().stays_silent();
    assert_eq!(
        leaves_gaps(half().data("[u8; 4]", 4, &[32])).notes,
        ["not written: 0..32"]
    );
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
fn an_empty_local_may_be_copied_anywhere_but_into_a_number() {
    let copy = |to: &str| {
        let body = format!("ld.local.u32 %w, [stack]; {to}, %w; st.global.u32 [%mine], -1;");
        Kernel::new(1, 32, &body)
    };
    copy("st.local.u32 [stack+4]").stays_silent();
    reads_nothing(copy("st.global.u32 [%mine]"));
}

#[test]
fn a_payload_may_be_loaded_before_its_tag_is_tested() {
    let body = "st.local.u32 [stack], 0;
                ld.local.u32 %w, [stack+4]; ld.local.u32 %z, [stack];
                setp.eq.u32 %p, %z, 0; selp.u32 %y, -1, %w, %p; st.global.u32 [%mine], %y;";
    Kernel::new(1, 32, body).stays_silent();
}

#[test]
fn an_empty_local_counts_only_where_its_value_surely_matters() {
    let with = |steps: &str| {
        let body = format!(
            "ld.local.u32 %w, [stack]; setp.eq.u32 %p, %i, 99; {steps} st.global.u32 [%mine], %y;"
        );
        Kernel::new(1, 32, &body)
    };
    with("add.u32 %z, %w, 1; selp.u32 %y, %z, 7, %p;").stays_silent();
    with("shl.b32 %z, %w, 8; or.b32 %z, %z, 7; and.b32 %y, %z, 255;").stays_silent();
    with("mov.u32 %y, 7; @!%p bra DONE; add.u32 %y, %w, 1; DONE:").stays_silent();
    reads_nothing(with("shl.b32 %z, %w, 8; add.u32 %y, %z, 1;"));
    reads_nothing(with(
        "mov.u32 %y, 7; setp.eq.u32 %p, %w, 0; @%p bra DONE; mov.u32 %y, 8; DONE:",
    ));
}
