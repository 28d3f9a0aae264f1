//! The recording of a launch.

use warplab_sim::{Operation, Step, TraceRequest};

use crate::kernel::Kernel;

fn traced(thread: Option<[u32; 3]>, events_per_warp: usize) -> Kernel {
    let body = "bar.sync 0;
                setp.ge.u32 %p, %i, 150; @%p ret;
                st.global.u32 [%mine], %i;
                ld.global.u8 %x, [%mine];";
    let mut kernel = Kernel::new(3, 64, body);
    kernel.options.trace = Some(TraceRequest {
        blocks: vec![[1, 0, 0]],
        thread,
        events_per_warp,
        writers: true,
    });
    kernel
}

#[test]
fn one_thread_has_its_lines_and_accesses_in_order() {
    for no_check in [false, true] {
        let mut kernel = traced(Some([35, 0, 0]), 100);
        kernel.options.no_check = no_check;
        let trace = kernel.run().trace.unwrap();
        let [warp] = &trace.warps[..] else {
            panic!("{:#?}", trace.warps)
        };
        assert_eq!(
            (warp.block, warp.warp, warp.truncated),
            ([1, 0, 0], 1, false)
        );
        assert!(warp.events.iter().all(|event| event.lanes == 1 << 3));
        let first = kernel.line_of("bar.sync");
        let steps = warp
            .events
            .iter()
            .filter(|event| event.location.line >= first)
            .map(|event| {
                let step = match &event.step {
                    Step::Line => "line".into(),
                    Step::Barrier => "barrier".into(),
                    Step::Access {
                        array,
                        operation,
                        offsets,
                        values,
                        ..
                    } => {
                        let verb = if *operation == Operation::Read {
                            "read"
                        } else {
                            "write"
                        };
                        format!(
                            "{verb} {} {offsets:?} {values:?}",
                            trace.arrays[*array].name
                        )
                    }
                };
                format!("{} {step}", event.location.line - first)
            });
        let expected = [
            "0 line",
            "0 barrier",
            "1 line",
            "2 line",
            "2 write data [396] [99, 0, 0, 0]",
            "3 line",
            "3 read data [396] [99]",
            "4 line",
        ];
        assert_eq!(steps.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn writers_and_idle_threads_cover_the_whole_grid() {
    let trace = traced(None, 5).run().trace.unwrap();
    assert_eq!(
        trace
            .warps
            .iter()
            .map(|warp| (warp.events.len(), warp.truncated))
            .collect::<Vec<_>>(),
        [(5, true); 2]
    );
    assert_eq!(trace.idle_by_block, [0, 0, 42]);
    assert_eq!(
        trace
            .idle
            .iter()
            .map(|idle| (idle.start, idle.end))
            .collect::<Vec<_>>(),
        [(150, 192)]
    );
    let expected: Vec<_> = (0..256)
        .map(|element| (element < 150).then_some(element))
        .collect();
    assert_eq!(trace.arrays[0].writers, expected);
}
