//! Threads that work together: barriers, warp instructions, and waiting through memory.

use warplab_sim::{Kind, Severity};

use crate::support::*;

#[test]
fn shuffles_keep_to_their_segments() {
    let shuffle = |rest: &str| {
        let body = format!("shfl.sync.{rest}, -1; @!%p1 add.u32 %result, %result, 100;");
        kernel(&body.replace("TO", "%result|%p1")).results()
    };
    assert_eq!(
        shuffle("down.b32 TO, %t, 3, 31"),
        each(32, |t| if t < 29 { t + 3 } else { t + 100 })
    );
    assert_eq!(
        shuffle("up.b32 TO, %t, 2, 0x1800"),
        each(32, |t| if t % 8 >= 2 { t - 2 } else { t + 100 })
    );
    assert_eq!(shuffle("bfly.b32 TO, %t, 5, 31"), each(32, |t| t ^ 5));
    assert_eq!(
        shuffle("idx.b32 TO, %t, 18, 0x101f"),
        each(32, |t| t / 16 * 16 + 2)
    );
}

#[test]
fn votes_matches_and_reductions_keep_to_their_masks() {
    let halves = |instruction: &str| {
        let body = format!(
            "setp.lt.u32 %p1, %t, 16; selp.u32 %r1, 0xffff, 0xffff0000, %p1;
            setp.lt.u32 %p1, %t, 20; and.b32 %r2, %t, 1; {instruction}, %r1; @%p2 mov.u32 %result, 1;"
        );
        let out = kernel(&format!("setp.eq.u32 %p2, 0, 1; {body}")).results();
        [out[0], out[31]]
    };
    assert_eq!(
        halves("vote.sync.ballot.b32 %result, !%p1"),
        [0, 0xfff0_0000]
    );
    assert_eq!(halves("vote.sync.all.pred %p2, %p1"), [1, 0]);
    assert_eq!(halves("vote.sync.any.pred %p2, !%p1"), [0, 1]);
    assert_eq!(halves("vote.sync.uni.pred %p2, %p1"), [1, 0]);
    assert_eq!(
        halves("match.any.sync.b32 %result, %r2"),
        [0x5555, 0xaaaa_0000]
    );
    assert_eq!(
        halves("match.all.sync.b64 %result, %data"),
        [0xffff, 0xffff_0000]
    );
    assert_eq!(halves("match.all.sync.b32 %result|%p2, %t"), [0, 0]);
    assert_eq!(halves("redux.sync.add.u32 %result, %t"), [120, 376]);
    assert_eq!(halves("redux.sync.min.s32 %result, %t"), [0, 16]);
    assert_eq!(halves("elect.sync %result|%p2"), [1, 16]);
}

#[test]
fn lanes_in_different_arms_shuffle_with_one_another() {
    let body = "setp.lt.u32 %p1, %t, 16; @%p1 bra LOW;
        add.u32 %r1, %t, 200; shfl.sync.bfly.b32 %result, %r1, 16, 31, -1; bra END;
        LOW: add.u32 %r2, %t, 100; shfl.sync.bfly.b32 %result, %r2, 16, 31, -1;";
    assert_eq!(
        kernel(body).results(),
        each(32, |t| if t < 16 { t + 216 } else { t + 84 })
    );
}

#[test]
fn a_mask_may_name_lanes_that_have_left() {
    let body = "setp.ge.u32 %p1, %t, 10; @%p1 bra END; vote.sync.ballot.b32 %result, !%p1, -1;";
    assert_eq!(
        kernel(body).shape(1, 20).results(),
        each(20, |t| if t < 10 { 0x3ff } else { 0 })
    );
}

#[test]
fn barriers_reduce_over_the_block() {
    let body = "setp.lt.u32 %p1, %t, 70; bar.red.popc.u32 %result, 0, !%p1;
        bar.red.and.pred %p2, 0, %p1; @%p2 add.u32 %result, %result, 100;
        barrier.cta.red.or.aligned.pred %p2, 1, %p1; @%p2 add.u32 %result, %result, 1000;";
    assert_eq!(kernel(body).shape(2, 100).results(), [1030; 200]);
}

#[test]
fn a_producer_and_a_consumer_use_named_barriers_while_others_leave() {
    let body = ".shared .u32 box[32]; mov.u32 %r1, %laneid; mov.u32 %r2, box; mad.lo.u32 %r1, %r1, 4, %r2;
        mov.u32 %r3, 0; setp.ge.u32 %p1, %t, 64; @%p1 bra END; setp.lt.u32 %p1, %t, 32; @%p1 bra TAKE;
        GIVE: add.u32 %r3, %r3, 1; st.shared.u32 [%r1], %r3; bar.arrive 1, 64; bar.sync 2, 64;
        setp.lt.u32 %p1, %r3, 4; @%p1 bra GIVE; bra END;
        TAKE: bar.sync 1, 64; ld.shared.u32 %r3, [%r1]; bar.arrive 2, 64; add.u32 %result, %result, %r3;
        setp.lt.u32 %p1, %r3, 4; @%p1 bra TAKE;";
    assert_eq!(
        kernel(body).shape(1, 128).results(),
        each(128, |t| if t < 32 { 10 } else { 0 })
    );
}

fn in_both_arms(first: &str, second: &str, parted_at: u32) -> Kernel {
    let body =
        format!("setp.lt.u32 %p1, %t, {parted_at}; @%p1 bra LOW;\n{second} bra END;\nLOW: {first}");
    kernel(&body)
        .prelude(".func wait() { bar.sync 0; ret; }")
        .shape(5, 64)
}

#[test]
fn threads_at_different_barriers_are_an_error() {
    for parted_at in [5, 32] {
        for other in ["bar.sync 0;", "bar.sync 1;"] {
            let kernel = in_both_arms("bar.sync 0;", other, parted_at);
            let finding = kernel.finding(Kind::BarrierDivergence);
            assert_eq!((finding.severity, finding.count), (Severity::Error, 5));
            let lines = finding.labels.iter().map(|label| label.location.line);
            assert_eq!(
                lines.collect::<Vec<_>>(),
                [kernel.line_of("LOW: "), kernel.line_of("bra END")]
            );
            assert_eq!(finding.labels[1].thread.unwrap().thread, [parted_at, 0, 0]);
        }
        in_both_arms("call wait;", "call wait;", parted_at).finding(Kind::BarrierDivergence);
        in_both_arms("barrier.sync 0;", "barrier.sync 0;", parted_at).clean();
    }
}

#[test]
fn waiting_for_threads_that_never_come_is_an_error() {
    let finding = in_both_arms("bar.warp.sync -1;", "bar.sync 0;", 5).finding(Kind::WarpMask);
    assert_has(&finding.labels[0].text, "lanes of its mask");
    let finding = kernel("bar.sync 3, 96;")
        .shape(1, 64)
        .finding(Kind::BarrierDivergence);
    assert_has(
        &finding.notes[0],
        "barrier 3 waits for 96 threads, and has 64",
    );
}

#[test]
fn every_thread_gets_a_spin_lock() {
    let body =
        "SPIN: atom.acquire.gpu.cas.b32 %r1, [%data], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra SPIN;
        ld.u32 %r2, [%data+4]; add.u32 %r2, %r2, 1; st.u32 [%data+4], %r2;
        st.release.gpu.u32 [%data], 0; bar.sync 0; activemask.b32 %result;";
    let ran = kernel(body).shape(3, 96).clean();
    assert_eq!((ran.data[1], ran.out), (288, vec![u32::MAX; 288]));
}

#[test]
fn a_lock_that_is_taken_through_a_call_is_handed_on_promptly() {
    let take = ".func (.reg .u32 %old) take(.reg .u64 %lock) { atom.acquire.gpu.cas.b32 %old, [%lock], 0, 1; ret; }";
    let body = "SPIN: call (%r1), take, (%data); setp.ne.u32 %p1, %r1, 0; @%p1 bra SPIN;
        ld.u32 %r2, [%data+4]; add.u32 %r2, %r2, 1; st.u32 [%data+4], %r2; st.release.gpu.u32 [%data], 0;";
    let kernel = kernel(body).prelude(take).shape(2, 64);
    assert_eq!(
        kernel
            .with(|options| options.step_limit = Some(1_000_000))
            .clean()
            .data[1],
        128
    );
}

#[test]
fn a_lane_may_wait_for_one_that_comes_after_the_join() {
    for load in ["ld.volatile", "ld"] {
        let body = format!(
            "setp.ne.u32 %p1, %t, 3; @%p1 bra SET;
            SPIN: {load}.u32 %result, [%data]; setp.eq.u32 %p1, %result, 0; @%p1 bra SPIN;
            SET: setp.eq.u32 %p1, %t, 9; @%p1 st.volatile.u32 [%data], 8;"
        );
        assert_eq!(
            kernel(&body)
                .with(|options| options.no_check = true)
                .clean()
                .out[3],
            8
        );
    }
}

#[test]
fn blocks_wait_for_earlier_and_for_later_blocks() {
    for (first, toward) in [(0, -4), (99, 4)] {
        let body = format!(
            "setp.ne.u32 %p1, %t, 0; @%p1 bra MEET; mad.wide.u32 %rd1, %b, 4, %data;
            setp.eq.u32 %p1, %b, {first}; @%p1 bra PASS;
            SPIN: ld.acquire.gpu.u32 %result, [%rd1+{toward}]; setp.eq.u32 %p1, %result, 0; @%p1 bra SPIN;
            PASS: add.u32 %r1, %result, 1; st.release.gpu.u32 [%rd1], %r1; MEET: bar.sync 0;"
        );
        let out = kernel(&body).shape(100, 64).data(vec![0; 100]).results();
        assert_eq!(
            out,
            each(6400, |i| if i % 64 == 0 {
                (i / 64).abs_diff(first)
            } else {
                0
            })
        );
    }
}

#[test]
fn a_whole_block_may_poll_for_the_whole_grid() {
    let body = "setp.eq.u32 %p1, %t, 0; @%p1 red.add.u32 [%data], 1; mov.u32 %r1, 0;
        SPIN: @%p1 atom.add.u32 %r1, [%data], 0; setp.eq.u32 %p2, %r1, 264;
        bar.red.or.pred %p2, 0, %p2; @!%p2 bra SPIN;";
    assert_eq!(kernel(body).shape(264, 64).clean().data[0], 264);
}
