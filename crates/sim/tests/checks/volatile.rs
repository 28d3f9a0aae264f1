//! Volatile accesses may raise a flag and poll it. For anything else they race as plain ones do.

use warplab_sim::{Kind, Severity};

use crate::kernel::Kernel;
use crate::synchronization::message;

const INCREMENT: &str =
    "ld.volatile.u32 %y, [%data]; add.u32 %y, %y, 1; st.volatile.u32 [%data], %y;";

#[test]
fn a_fence_does_not_make_an_update_atomic() {
    let if_small = "ld.volatile.u32 %y, [%data]; setp.lt.u32 %p, %y, 999; add.u32 %y, %y, 1; @%p st.volatile.u32 [%data], %y;";
    for (blocks, threads) in [(1, 2), (2, 1), (4, 64)] {
        let [split, split_if_small] =
            [INCREMENT, if_small].map(|text| text.replace("add.u32", "membar.gl; add.u32"));
        for (fence, update) in [
            ("membar.cta;", INCREMENT),
            ("membar.gl;", if_small),
            ("", &split),
            ("", &split_if_small),
        ] {
            let race = Kernel::new(blocks, threads, &format!("{fence} {update}")).races();
            assert!(race.message.contains("an update can be lost"), "{race:#?}");
        }
    }
    Kernel::new(1, 1, &format!("membar.gl; {INCREMENT} {INCREMENT}")).stays_silent();
}

#[test]
fn a_volatile_update_can_lose_an_atomic_one() {
    let body = format!(
        "membar.gl; setp.eq.u32 %p, %b, 0; @%p red.add.u32 [%data], 1; @%p ret; {INCREMENT}"
    );
    Kernel::new(2, 1, &body).races();
}

#[test]
fn a_fence_does_not_keep_a_warp_in_step() {
    let exchange = |between: &str| {
        let body = format!(
            "membar.cta; st.volatile.shared.u32 [%cell], %t; {between}
             xor.b32 %x, %cell, 4; ld.volatile.shared.u32 %y, [%x]; st.global.u32 [%mine], %y;"
        );
        Kernel::new(1, 32, &body)
    };
    exchange("").races();
    exchange("bar.warp.sync -1;").stays_silent();
}

#[test]
fn threads_may_raise_one_flag_but_not_store_different_values() {
    Kernel::new(3, 64, "membar.gl; st.volatile.u32 [%flags], 1;").stays_silent();
    Kernel::new(3, 64, "membar.gl; st.volatile.u32 [%flags], %i;").races();
}

#[test]
fn a_volatile_flag_needs_a_fence_on_each_side() {
    let waiting = |after| message(2, "membar.gl; st.volatile.u32", "ld.volatile.u32", after);
    waiting("membar.gl;").stays_silent();
    waiting("").has_only(Kind::DataRace, Severity::Warning);
}

fn locked(lock: &str, before_unlock: &str, unlock: &str) -> Kernel {
    Kernel::new(
        3,
        40,
        &format!("{lock} membar.gl;\n{INCREMENT}\n{before_unlock} {unlock}"),
    )
}

#[test]
fn a_lock_guards_volatile_data_only_with_a_fence_before_the_unlock() {
    let lock = "wait: atom.cas.b32 %x, [%flags], 0, 1; setp.ne.u32 %p, %x, 0; @%p bra wait;";
    for unlock in [
        "atom.exch.b32 %w, [%flags], 0;",
        "st.volatile.u32 [%flags], 0;",
    ] {
        locked(lock, "membar.gl;", unlock).stays_silent();
        let race = locked(lock, "", unlock).races();
        assert!(race.message.ends_with("nothing releases it"), "{race:#?}");
    }
}

#[test]
fn a_lock_must_be_tested_and_taken_in_one_step() {
    let spin = |test: &str| format!("wait: {test} setp.ne.u32 %p, %x, 0; @%p bra wait;");
    let guarded = |lock: String| {
        let body =
            format!("{lock} membar.gl;\n{INCREMENT}\nmembar.gl; st.volatile.u32 [%flags], 0;");
        Kernel::new(8, 1, &body)
    };
    let split = spin("ld.volatile.u32 %x, [%flags];") + "membar.gl; st.volatile.u32 [%flags], 1;";
    let race = guarded(split).races();
    assert!(race.message.ends_with("can both take it"), "{race:#?}");
    guarded(spin("atom.exch.b32 %x, [%flags], 1;")).stays_silent();
}

#[test]
fn a_compare_and_swap_loop_may_start_from_a_plain_load() {
    let starting = |load: &str| {
        let body = format!(
            "{load} again: add.u32 %y, %x, 1; atom.global.cas.b32 %z, [%flags], %x, %y;
             setp.ne.u32 %p, %z, %x; mov.u32 %x, %z; @%p bra again;"
        );
        Kernel::new(3, 64, &body)
    };
    starting("ld.global.u32 %x, [%flags];").stays_silent();
    starting("mov.u32 %x, 0; ld.global.u32 %w, [%flags]; st.global.u32 [%mine], %w;").races();
}

#[test]
fn the_holder_of_a_ticket_lock_may_count_it_up() {
    let lock = "atom.add.u32 %z, [%flags+4], 1;
                wait: ld.volatile.u32 %x, [%flags]; setp.ne.u32 %p, %x, %z; @%p bra wait;";
    let unlock = "ld.volatile.u32 %w, [%flags]; add.u32 %w, %w, 1; st.volatile.u32 [%flags], %w;";
    locked(lock, "membar.gl;", unlock).stays_silent();
}

#[test]
fn a_barrier_of_the_whole_grid_orders_its_blocks() {
    let with_fence = |after: &str| {
        let body = format!(
            "ld.global.u32 %y, [%data+2560]; st.global.u32 [%mine], 1;
             bar.sync 0; setp.ne.u32 %p, %t, 0; @%p bra met;
             membar.gl; red.add.u32 [%flags], 1;
             wait: ld.volatile.u32 %x, [%flags]; setp.lt.u32 %p, %x, 10; @%p bra wait;
             {after}
             met: bar.sync 0;
             ld.global.u32 %y, [%mine+256]; red.add.u32 [%data+2816], 1;"
        );
        Kernel::new(10, 64, &body).data("u32", 4, &[1000])
    };
    with_fence("membar.gl;").stays_silent();
    with_fence("").has_only(Kind::DataRace, Severity::Warning);
}
