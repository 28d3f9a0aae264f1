//! Several cores give what one core gives.

use std::num::NonZeroUsize;

use crate::support::*;

#[test]
fn results_and_findings_do_not_depend_on_the_cores() {
    // Each goes wrong only in late blocks, so that the launch is already shared out by then.
    let late = "setp.lt.u32 %p1, %b, 900; @%p1 bra END;";
    for body in [
        "mul.lo.u32 %result, %i, %i;".to_owned(),
        "ld.u32 %result, [%own];".to_owned(),
        format!("{late} st.u32 [%data], %i;"),
        format!("{late} ld.u32 %result, [%data]; add.u32 %r1, %result, 1; st.u32 [%data], %r1;"),
        format!("{late} ld.u32 %result, [%out-1024]; add.u32 %result, %result, 1;"),
        format!("{late} atom.add.u32 %result, [%data], 1;"),
        format!("{late} trap;"),
    ] {
        let run = |cores| {
            let kernel = kernel(&body).shape(1500, 256).data(each(300_000, |i| i));
            kernel
                .with(|options| {
                    (options.no_check, options.cores) = (true, NonZeroUsize::new(cores))
                })
                .run()
        };
        let (one, four) = (run(1), run(4));
        assert!(one.out == four.out && one.data == four.data, "{body}");
        assert_eq!(one.report.findings, four.report.findings, "{body}");
        assert_eq!(
            one.report.warp_instructions, four.report.warp_instructions,
            "{body}"
        );
    }
}

#[test]
fn a_late_endless_loop_is_reported_as_on_one_core() {
    let run = |cores| {
        let kernel = kernel("setp.ge.u32 %p1, %b, 900; SPIN: @%p1 bra SPIN;").shape(1500, 256);
        let kernel =
            kernel.with(|options| (options.no_check, options.step_limit) = (true, Some(100_000)));
        kernel
            .with(|options| options.cores = NonZeroUsize::new(cores))
            .run()
            .report
            .findings
    };
    assert_eq!(run(1)[0].labels[0].thread.unwrap().block, [900, 0, 0]);
    assert_eq!(run(1), run(4));
}
