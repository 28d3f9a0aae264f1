//! Branches, reconvergence and calls.

use std::fmt::Write;

use crate::support::*;

#[test]
fn special_registers_tell_each_thread_its_place() {
    let value = |name: &str| {
        kernel(&format!("mov.u32 %result, {name};"))
            .shape(2, 40)
            .results()
    };
    assert_eq!(value("%laneid"), each(80, |i| i % 40 % 32));
    assert_eq!(value("%warpid"), each(80, |i| i % 40 / 32));
    assert_eq!(
        value("%lanemask_lt"),
        each(80, |i| (1 << (i % 40 % 32)) - 1)
    );
    assert_eq!(
        value("%lanemask_ge"),
        each(80, |i| u32::MAX << (i % 40 % 32))
    );
    assert_eq!(value("%nctaid.x"), [2; 80]);
    let body = "mov.u64 %rd1, %clock64; nanosleep.u32 500; mov.u64 %rd2, %globaltimer;
        sub.u64 %rd1, %rd2, %rd1; set.ge.u32.u64 %result, %rd1, 500;";
    assert_eq!(kernel(body).results(), [u32::MAX; 32]);
}

#[test]
fn lanes_meet_again_wherever_the_compiler_put_the_blocks() {
    for body in [
        // A loop whose rounds differ.
        "mov.u32 %r1, 0; A: add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, %t; @%p1 bra A; JOIN",
        // One arm lies after the join.
        "setp.lt.u32 %p1, %t, 9; @%p1 bra FAR; BACK: JOIN bra END; FAR: add.u32 %r1, %t, 1; bra BACK;",
        // One arm has a bounds check.
        "setp.lt.u32 %p1, %t, 9; @%p1 bra A; setp.gt.u32 %p2, %t, 99; @%p2 bra FAIL;
        add.u32 %r1, %t, 1; A: JOIN bra END; FAIL: trap;",
        // One arm may return early.
        "setp.lt.u32 %p1, %t, 9; @%p1 bra A; setp.gt.u32 %p2, %t, 99; @%p2 ret; A: JOIN",
        // One arm may call a function that panics.
        "setp.lt.u32 %p1, %t, 9; @%p1 bra A; setp.gt.u32 %p2, %t, 99; @%p2 bra FAIL;
        A: JOIN bra END; FAIL: call panic;",
        "setp.lt.u32 %p1, %t, 9; @%p1 call nothing; JOIN",
        "and.b32 %r1, %t, 1; T: .branchtargets A, B; brx.idx %r1, T; A: bra C; B: bra C; C: JOIN",
    ] {
        let kernel = kernel(&body.replace("JOIN", "activemask.b32 %result;"));
        let kernel = kernel.prelude(".func panic() { trap; } .func nothing() { ret; }");
        assert_eq!(kernel.results(), [u32::MAX; 32], "{body}");
    }
}

#[test]
fn lanes_meet_in_every_round_of_a_loop_that_ends_the_kernel() {
    let body = "mov.u32 %r1, 0; mov.u32 %result, -1;
        A: setp.eq.u32 %p1, %r1, %t; @%p1 bra B; add.u32 %r2, %t, 1;
        B: activemask.b32 %r3; and.b32 %result, %result, %r3; st.u32 [%out], %result;
        add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 4; @%p1 bra A; ret;";
    assert_eq!(kernel(body).results(), [u32::MAX; 32]);
}

#[test]
fn recursion_keeps_each_frames_registers_and_locals() {
    let fibonacci = ".func (.param .b32 result) fibonacci(.param .b32 n) {
        .reg .b32 %n, %a, %b; .reg .pred %small, %odd; .local .u32 kept;
        ld.param.u32 %n, [n]; setp.lt.u32 %small, %n, 2; @%small bra DONE;
        sub.u32 %a, %n, 2; st.local.u32 [kept], %a; sub.u32 %a, %n, 1; setp.ne.u32 %odd, %n, 0;
        { .param .b32 x; .param .b32 y; st.param.b32 [x], %a; call (y), fibonacci, (x); ld.param.b32 %a, [y]; }
        ld.local.u32 %b, [kept];
        { .param .b32 x; .param .b32 y; st.param.b32 [x], %b; call (y), fibonacci, (x); ld.param.b32 %b, [y]; }
        @%odd add.u32 %n, %a, %b;
        DONE: st.param.b32 [result], %n; ret; }";
    let body = "rem.u32 %r1, %t, 11;
        { .param .b32 x; .param .b32 y; st.param.b32 [x], %r1; call (y), fibonacci, (x); ld.param.b32 %result, [y]; }";
    let expected = each(32, |t| {
        [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55][t as usize % 11]
    });
    assert_eq!(kernel(body).prelude(fibonacci).results(), expected);
}

#[test]
fn each_lane_calls_its_own_pointer() {
    let prelude = ".func (.reg .u32 %y) double(.reg .u32 %x) { add.u32 %y, %x, %x; ret; }
        .func (.reg .u32 %y) square(.reg .u32 %x) { mul.lo.u32 %y, %x, %x; ret; }
        .func (.reg .u32 %y) twice(.reg .u32 %x); .alias twice, double;";
    let body = "setp.lt.u32 %p1, %t, 5; selp.u64 %rd1, twice, square, %p1;
        P: .callprototype (.reg .u32 _) _ (.reg .u32 _); call (%result), %rd1, (%t), P;";
    assert_eq!(
        kernel(body).prelude(prelude).results(),
        each(32, |t| if t < 5 { 2 * t } else { t * t })
    );
}

#[test]
fn a_struct_goes_in_and_out_by_value() {
    let prelude =
        ".func (.param .align 8 .b8 to[16]) pick(.param .align 8 .b8 from[16], .param .b32 at) {
        .reg .b32 %r; .reg .b64 %a, %w; .reg .b16 %h;
        ld.param.u32 %r, [at]; mov.u64 %a, from; mad.wide.u32 %a, %r, 1, %a; ld.local.u8 %h, [%a];
        ld.param.s16 %r, [from+2]; ld.param.b64 %w, [from+8];
        st.param.b8 [to+1], %h; st.param.b32 [to+4], %r; st.param.b64 [to+8], %w; ret; }";
    let body = ".param .align 8 .b8 a[16]; .param .b32 b; .param .align 8 .b8 c[16];
        and.b32 %r1, %t, 3; st.param.v4.b8 [a], {1, 2, 255, 255}; st.param.b64 [a+8], 1000;
        st.param.b32 [b], %r1; call.uni (c), pick, (a, b);
        ld.param.u8 %r1, [c+1]; ld.param.b32 %r2, [c+4]; ld.param.b32 %r3, [c+8];
        add.u32 %r1, %r1, %r2; add.u32 %result, %r1, %r3;";
    assert_eq!(
        kernel(body).prelude(prelude).results(),
        each(32, |t| 999 + [1, 2, 255, 255][t as usize % 4])
    );
}

/// One step of a random program on six registers. `Jump` is taken if a register's bit is set.
#[derive(Clone, Copy)]
enum Step {
    Mix {
        to: usize,
        from: usize,
        guard: Option<usize>,
    },
    Set {
        to: usize,
        value: u32,
    },
    Call {
        to: usize,
        from: usize,
    },
    Jump {
        test: usize,
        target: usize,
    },
}

/// Gotos make loops and irreducible flow, which try the joins and the register allocator.
#[test]
fn random_control_flow_gives_each_thread_what_it_would_get_alone() {
    const STEPS: usize = 24;
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..150 {
        let steps = [(); STEPS].map(|()| {
            let [to, from, test] = [(); 3].map(|()| random.usize(..6));
            match random.u8(..8) {
                0 => Step::Set {
                    to,
                    value: random.u32(..),
                },
                1 => Step::Call { to, from },
                2..=4 => Step::Jump {
                    test,
                    target: random.usize(..=STEPS),
                },
                _ => Step::Mix {
                    to,
                    from,
                    guard: random.bool().then_some(test),
                },
            }
        });
        // %r9 is fuel, so that every loop ends.
        let mut body =
            "mul.lo.u32 %r0, %t, 2654435761; add.u32 %r1, %t, %r0; mov.u32 %r9, 20;".to_owned();
        let test = |register| format!("and.b32 %r8, %r{register}, 256; setp.ne.u32 %p1, %r8, 0;");
        for (index, step) in steps.into_iter().enumerate() {
            let text = match step {
                Step::Mix { to, from, guard } => {
                    let guard = guard.map_or(String::new(), |register| test(register) + "@%p1");
                    format!("{guard} mad.lo.u32 %r{to}, %r{from}, 77, %t;")
                }
                Step::Set { to, value } => format!("mov.u32 %r{to}, {value};"),
                Step::Call { to, from } => format!("call (%r{to}), scramble, (%r{from});"),
                Step::Jump {
                    test: register,
                    target,
                } => format!(
                    "{} sub.s32 %r9, %r9, 1; setp.gt.and.s32 %p1, %r9, 0, %p1; @%p1 bra L{target};",
                    test(register)
                ),
            };
            writeln!(body, "L{index}: {text}").unwrap();
        }
        write!(
            body,
            "L{STEPS}: xor.b32 %r0, %r0, %r1; add.u32 %result, %r0, %r2;"
        )
        .unwrap();
        let body =
            format!("mov.u32 %r2, 0; mov.u32 %r3, 0; mov.u32 %r4, 0; mov.u32 %r5, 0; {body}");
        let scramble = ".func (.reg .u32 %y) scramble(.reg .u32 %x) {
            .reg .u32 %a; shr.u32 %a, %x, 7; xor.b32 %y, %x, %a; ret; }";
        assert_eq!(
            kernel(&body).prelude(scramble).clean().out,
            each(32, |t| alone(&steps, t)),
            "{body}"
        );
    }
}

fn alone(steps: &[Step], thread: u32) -> u32 {
    let seed = thread.wrapping_mul(2654435761);
    let (mut r, mut fuel, mut pc) = ([seed, seed.wrapping_add(thread), 0, 0, 0, 0], 20, 0);
    while let Some(&step) = steps.get(pc) {
        pc += 1;
        match step {
            Step::Mix {
                guard: Some(test), ..
            } if r[test] & 256 == 0 => {}
            Step::Mix { to, from, .. } => r[to] = r[from].wrapping_mul(77).wrapping_add(thread),
            Step::Set { to, value } => r[to] = value,
            Step::Call { to, from } => r[to] = r[from] ^ r[from] >> 7,
            Step::Jump { test, target } => {
                fuel -= 1;
                if fuel > 0 && r[test] & 256 != 0 {
                    pc = target;
                }
            }
        }
    }
    (r[0] ^ r[1]).wrapping_add(r[2])
}
