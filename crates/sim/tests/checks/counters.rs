//! The counters of a launch and of its lines.

use warplab_sim::Counters;

use crate::kernel::Kernel;

/// The counters of the first line that holds `text`.
fn of_line(kernel: &Kernel, text: &str) -> Counters {
    let line = kernel.line_of(text);
    kernel
        .run()
        .lines
        .iter()
        .find(|profile| profile.location.line == line)
        .unwrap()
        .counters
}

#[test]
fn requests_sectors_and_bytes_are_charged_to_their_lines() {
    let body = "ld.global.u32 %x, [%mine+4];
                mad.wide.u32 %a, %t, 8, %flags; st.global.u32 [%a], %x;";
    let kernel = Kernel::new(1, 48, body);
    let load = of_line(&kernel, "ld.global");
    assert_eq!(
        [
            load.global_load_requests,
            load.global_load_sectors,
            load.global_load_sectors_ideal,
            load.global_load_bytes
        ],
        [2, 5 + 3, 4 + 2, 192]
    );
    assert_eq!(
        [
            load.warp_instructions,
            load.lane_instructions,
            load.global_store_requests
        ],
        [2, 48, 0]
    );
    let store = of_line(&kernel, "st.global");
    assert_eq!(
        [store.global_store_sectors, store.global_store_sectors_ideal],
        [12, 6]
    );
}

#[test]
fn the_worst_bank_conflict_is_kept() {
    let body = "mov.u32 %x, cells; mad.lo.u32 %x, %t, 128, %x; st.shared.u32 [%x], 1; bar.sync 0; st.shared.u32 [%cell], 1;";
    let counters = Kernel::new(1, 32, body).run().counters.unwrap();
    assert_eq!(
        [
            counters.shared_store_requests,
            counters.shared_store_conflicts,
            counters.shared_worst_ways
        ],
        [2, 31, 32]
    );
}

#[test]
fn the_lines_add_up_to_the_launch() {
    let body = "setp.ge.u32 %p, %i, 70; @%p bra done;
                fma.rn.f32 %x, %t, %t, %t;
                st.local.u32 [stack], %x; ld.local.u16 %x, [stack];
                red.global.add.u32 [%data], %x;
                done: bar.sync 0;
                shfl.sync.down.b32 %x, %t, 1, 31, -1;";
    let report = Kernel::new(2, 64, body).run();
    let total = report.counters.unwrap();
    assert_eq!(
        [
            total.threads,
            total.idle_threads,
            total.branches,
            total.divergent_branches
        ],
        [128, 58, 4, 1]
    );
    assert_eq!(
        [
            total.flops,
            total.local_store_bytes,
            total.local_load_bytes,
            total.global_atomics
        ],
        [140, 280, 140, 70]
    );
    assert_eq!([total.barriers, total.shuffles], [4, 4]);
    let mut sum = Counters::default();
    (sum.threads, sum.idle_threads) = (128, 58);
    report.lines.iter().for_each(|line| sum += line.counters);
    assert_eq!(sum, total);
}

#[test]
fn the_first_use_of_each_buffer_is_known() {
    let mut kernel = Kernel::new(
        1,
        32,
        "ld.global.u32 %x, [%flags];\nst.global.u32 [%mine], %x;",
    );
    let lines: Vec<_> = kernel
        .run()
        .buffer_use
        .into_iter()
        .map(|used| [used.read, used.written].map(|at| at.map(|at| at.line)))
        .collect();
    assert_eq!(
        lines,
        [
            [None, Some(kernel.line_of("st.global"))],
            [Some(kernel.line_of("ld.global")), None]
        ]
    );
    kernel.options.no_check = true;
    assert!(kernel.run().counters.is_none());
}

#[test]
fn a_library_function_is_charged_to_the_line_that_calls_it() {
    let library = r#".file 1 "mine.rs"
        .file 2 "library:theirs.rs"
        .func bump(.param .b64 place) {
            .reg .b64 %place; .reg .b32 %value;
            .loc 2 90 1
            ld.param.b64 %place, [place];
            ld.global.u32 %value, [%place]; add.u32 %value, %value, 1; st.global.u32 [%place], %value;
            ret;
        }"#;
    let call = |line: u32, place: &str| {
        format!(
            ".loc 1 {line} 1\n{{ .param .b64 place; st.param.b64 [place], {place}; call bump, (place); }}\n"
        )
    };
    let report = Kernel::new(1, 64, &(call(7, "%mine") + &call(8, "%flags")))
        .after(library)
        .run();
    let in_files = report.lines.iter().filter_map(|line| {
        let file = line.location.file.as_deref()?;
        Some((file, line.location.line, line.counters.global_load_sectors))
    });
    assert_eq!(
        in_files.collect::<Vec<_>>(),
        [("mine.rs", 7, 8), ("mine.rs", 8, 2)]
    );
    let racing = report.findings.iter().flat_map(|race| &race.labels);
    assert_eq!(
        racing.map(|label| label.location.line).collect::<Vec<_>>(),
        [8, 8]
    );
}
