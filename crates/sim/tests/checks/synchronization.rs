//! Atomics, fences, release and acquire.

use crate::kernel::Kernel;

/// The first thread writes and signals; the last waits for that, and reads.
fn message(blocks: u32, signal: &str, poll: &str, after: &str) -> Kernel {
    let last = blocks * 64 - 1;
    let body = format!(
        "setp.ne.u32 %p, %i, 0; @%p bra receive;
         st.global.u32 [%data], 1;
         {signal} [%flags], 1;
         receive: setp.ne.u32 %p, %i, {last}; @%p ret;
         wait: {poll} %x, [%flags]; setp.eq.u32 %p, %x, 0; @%p bra wait;
         {after}
         ld.global.u32 %y, [%data];"
    );
    Kernel::new(blocks, 64, &body)
}

#[test]
fn a_message_needs_both_a_release_and_an_acquire() {
    let releases = [
        "st.release.gpu.u32",
        "fence.acq_rel.gpu; st.relaxed.gpu.u32",
        "membar.gl; st.volatile.u32",
        "red.release.sys.add.u32",
    ];
    let acquires = [
        ("ld.acquire.gpu.u32", ""),
        ("ld.relaxed.gpu.u32", "fence.sc.gpu;"),
        ("ld.volatile.u32", "membar.gl;"),
    ];
    for blocks in [1, 3] {
        for (poll, after) in acquires {
            for signal in releases {
                message(blocks, signal, poll, after).stays_silent();
            }
            message(blocks, "st.relaxed.gpu.u32", poll, after).races();
        }
        for signal in releases {
            message(blocks, signal, "ld.relaxed.gpu.u32", "").races();
        }
    }
}

#[test]
fn a_volatile_flag_with_no_fence_orders_nothing() {
    let findings = message(2, "st.volatile.u32", "ld.volatile.u32", "")
        .run()
        .findings;
    assert!(
        findings
            .iter()
            .any(|race| race.buffer.as_deref() == Some("data")),
        "{findings:#?}"
    );
}

#[test]
fn a_write_after_the_release_is_not_covered() {
    let signal = "st.release.gpu.u32 [%flags], 1; st.global.u32 [%data], 2; st.relaxed.gpu.u32";
    message(2, signal, "ld.acquire.gpu.u32", "").races();
}

#[test]
fn the_scope_of_a_block_does_not_reach_another() {
    for (signal, poll, after) in [
        (
            "fence.acq_rel.cta; st.relaxed.gpu.u32",
            "ld.acquire.gpu.u32",
            "",
        ),
        ("st.release.gpu.u32", "ld.relaxed.gpu.u32", "membar.cta;"),
    ] {
        message(1, signal, poll, after).stays_silent();
        message(2, signal, poll, after).races();
    }
    let count = "atom.cta.global.add.u32 %x, [%data], 1;";
    Kernel::new(1, 64, count).stays_silent();
    assert!(Kernel::new(2, 64, count).races().help.contains("scope"));
}

#[test]
fn a_release_reaches_through_relaxed_updates() {
    let body = "setp.ne.u32 %p, %t, 0; @%p ret;
                setp.eq.u32 %p, %b, 0;
                @%p st.global.u32 [%data], 1;
                @%p st.release.gpu.u32 [%flags], 1;
                @%p ret;
                wait: ld.relaxed.gpu.u32 %x, [%flags]; setp.ne.u32 %p, %x, %b; @%p bra wait;
                setp.eq.u32 %p, %b, 2;
                @!%p red.relaxed.gpu.add.u32 [%flags], 1;
                @%p ld.acquire.gpu.u32 %x, [%flags];
                @%p ld.global.u32 %y, [%data];";
    Kernel::new(3, 32, body).stays_silent();
}

#[test]
fn atomics_do_not_race_with_each_other_but_do_with_plain_accesses() {
    let add = "atom.global.add.u32 %x, [%data], 1;";
    Kernel::new(4, 64, add).stays_silent();
    Kernel::new(4, 64, &format!("{add} ld.global.u32 %y, [%data];")).races();
    Kernel::new(4, 64, &format!("ld.global.u32 %y, [%data]; {add}")).races();
    let zeroed = format!("setp.eq.u32 %p, %i, 0; @%p st.global.u32 [%data], 0; bar.sync 0; {add}");
    Kernel::new(1, 64, &zeroed).stays_silent();
    Kernel::new(4, 64, &zeroed).races();
}

/// Every thread writes its word, and the block that takes the last ticket reads them all.
pub fn last_block(blocks: u32, before_ticket: &str) -> Kernel {
    let (last, threads) = (blocks - 1, blocks * 64);
    let body = format!(
        "st.global.u32 [%mine], 1;
         setp.eq.u32 %p, %t, 0;
         {before_ticket}
         @%p atom.global.add.u32 %x, [%flags], 1;
         @%p st.shared.u32 [cells], %x;
         bar.sync 0;
         ld.shared.u32 %x, [cells]; setp.ne.u32 %q, %x, {last}; @%q ret;
         @%p st.global.u32 [%flags], 0;
         mov.u32 %z, %t;
         sum: mad.wide.u32 %a, %z, 4, %data; ld.global.u32 %y, [%a];
         add.u32 %z, %z, 64; setp.lt.u32 %q, %z, {threads}; @%q bra sum;"
    );
    Kernel::new(blocks, 64, &body)
}

#[test]
fn the_last_block_may_read_what_the_others_fenced() {
    for blocks in [5, 300] {
        last_block(blocks, "bar.sync 0; @%p membar.gl;").stays_silent();
        last_block(blocks, "membar.gl; bar.sync 0;").stays_silent();
        last_block(blocks, "bar.sync 0;").races();
        last_block(blocks, "bar.sync 0; @%p membar.cta;").races();
    }
    last_block(5, "@%p membar.gl;").races();
}

#[test]
fn a_spin_lock_protects_what_it_guards() {
    let locked = |lock: &str, unlock: &str| {
        let body = format!(
            "wait: {lock} %x, [%flags], 0, 1; setp.ne.u32 %p, %x, 0; @%p bra wait;
             ld.global.u32 %y, [%data]; add.u32 %y, %y, 1; st.global.u32 [%data], %y;
             {unlock} [%flags], 0;"
        );
        Kernel::new(3, 96, &body)
    };
    locked("atom.acquire.gpu.cas.b32", "st.release.gpu.u32").stays_silent();
    locked("atom.cas.b32", "membar.gl; atom.exch.b32 %x,").stays_silent();
    locked("atom.relaxed.gpu.cas.b32", "st.release.gpu.u32").races();
    locked("atom.acquire.gpu.cas.b32", "st.relaxed.gpu.u32").races();
}

/// Each block waits for the flag of the one before, reads that one's words, and raises its own.
pub fn chain(blocks: u32, raise: &str) -> Kernel {
    let body = format!(
        "mad.wide.u32 %a, %b, 4, %flags;
         setp.eq.u32 %p, %t, 0;
         setp.eq.u32 %q, %b, 0; @%q bra publish;
         @!%p bra ready;
         wait: ld.acquire.gpu.u32 %x, [%a+-4]; setp.eq.u32 %q, %x, 0; @%q bra wait;
         ready: bar.sync 0;
         ld.global.u32 %y, [%mine+-132];
         publish: st.global.u32 [%mine], 1;
         bar.sync 0;
         @%p {raise} [%a], 1;"
    );
    Kernel::new(blocks, 33, &body)
}

#[test]
fn order_passes_along_a_chain_of_blocks_and_through_their_barriers() {
    for blocks in [4, 2500] {
        chain(blocks, "st.release.gpu.u32").stays_silent();
        chain(blocks, "st.relaxed.gpu.u32").races();
    }
}
