//! Turns conflicts into findings: one for each mistake, with the cure that fits it.

use super::conflict::{Conflict, Reach, Side};
use super::record::Use;
use crate::observe::{Scene, Scope, wording};
use crate::{Finding, Kind, Label, Operation, Severity};

pub(super) fn findings(scene: &Scene, conflicts: &[Conflict], uses: &[Use]) -> Vec<Finding> {
    // Conflicts in one array that share a line are taken for one mistake.
    let mut left: Vec<&Conflict> = conflicts.iter().collect();
    let mut findings = Vec::new();
    while !left.is_empty() {
        let mut mistake = vec![left.remove(0)];
        let mut next = 0;
        while let Some(&known) = mistake.get(next) {
            mistake.extend(left.extract_if(.., |other| {
                other.region == known.region
                    && known
                        .sides
                        .iter()
                        .any(|side| other.is_on_line(scene, side.using.pc))
            }));
            next += 1;
        }
        findings.push(finding(scene, &mistake, conflicts, uses));
    }
    findings.sort_by_key(|finding: &Finding| finding.labels[0].location.clone());
    findings
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    SameValue,
    /// Atomics whose scope leaves out the other thread.
    NarrowScope,
    /// Several threads read an element and write it back.
    LostUpdate,
    TwoWriters,
    AcrossBlocks,
    /// Only lanes of one warp race.
    Lockstep,
    NoBarrier,
}

fn diagnose<'a>(scene: &Scene, mistake: &[&'a Conflict]) -> (Cause, &'a Conflict) {
    let harmful = || {
        mistake
            .iter()
            .copied()
            .filter(|conflict| !conflict.is_harmless)
    };
    let Some(widest) = harmful().min_by_key(|conflict| std::cmp::Reverse(conflict.reach)) else {
        return (Cause::SameValue, mistake[0]);
    };
    let is_plain = |side: &Side| side.using.atomic_within.is_none();
    let two_writers = |conflict: &Conflict| {
        conflict
            .sides
            .iter()
            .all(|side| side.writes() && is_plain(side))
    };
    let update = harmful().find(|conflict| {
        let (write, other) = write_first(conflict);
        let overwritten = |rival: &&Conflict| {
            two_writers(rival) && rival.sides.iter().all(|side| side.using == write.using)
        };
        let lines_apart = scene
            .location(write.using.pc)
            .line
            .abs_diff(scene.location(other.using.pc).line);
        !other.writes() && lines_apart <= 1 && mistake.iter().any(overwritten)
    });
    if let Some(update) = update {
        return (Cause::LostUpdate, update);
    }
    let cause = match widest.reach {
        _ if widest.sides.iter().all(|side| !is_plain(side)) => Cause::NarrowScope,
        _ if harmful().all(two_writers) && widest.sides[0].using == widest.sides[1].using => {
            Cause::TwoWriters
        }
        Reach::Grid => Cause::AcrossBlocks,
        Reach::Block => Cause::NoBarrier,
        Reach::Warp => Cause::Lockstep,
    };
    (cause, widest)
}

fn write_first(conflict: &Conflict) -> (Side, Side) {
    let [earlier, later] = conflict.sides;
    if later.writes() {
        (later, earlier)
    } else {
        (earlier, later)
    }
}

/// The two sides in the order of the program.
fn program_order(scene: &Scene, conflict: &Conflict) -> (Side, Side) {
    let [a, b] = conflict.sides;
    let leader = conflict.leader.unwrap_or(usize::from(
        scene.location(b.using.pc) < scene.location(a.using.pc),
    ));
    if leader == 0 { (a, b) } else { (b, a) }
}

fn finding(scene: &Scene, mistake: &[&Conflict], all: &[Conflict], uses: &[Use]) -> Finding {
    let (mut cause, example) = diagnose(scene, mistake);
    // A warp's barrier is no advice where another array on the same line needs the block's.
    let needs_more = |other: &Conflict| {
        other.reach == Reach::Block
            && example
                .sides
                .iter()
                .any(|side| other.is_on_line(scene, side.using.pc))
    };
    if cause == Cause::Lockstep && all.iter().any(needs_more) {
        cause = Cause::NoBarrier;
    }
    let region = &scene.regions[example.region];
    let name = &region.name;
    let element = example.offset / region.element_bytes();
    let labels = labels(
        scene,
        example,
        cause,
        &wording::element(scene, region, element),
    );

    let count = mistake
        .iter()
        .map(|conflict| conflict.count)
        .sum::<u64>()
        .max(1);
    let pcs = mistake
        .iter()
        .flat_map(|conflict| conflict.sides.map(|side| side.using.pc));
    let shown = [&labels[0].location, &labels[1].location];
    let mut notes = Vec::from_iter(wording::more_like_this(count));
    notes.extend(wording::other_lines(
        pcs.map(|pc| scene.location(pc)),
        &shown,
    ));
    notes.extend(misconceptions(cause, example, uses).map(String::from));

    let message = match cause {
        Cause::SameValue => {
            format!("several threads store the same value in one element of `{name}`")
        }
        Cause::NarrowScope => {
            format!("two blocks use `{name}` with atomics that hold only within a block")
        }
        Cause::LostUpdate => {
            format!("two threads update one element of `{name}` at once, so an update can be lost")
        }
        Cause::TwoWriters => format!("two threads write the same element of `{name}`"),
        Cause::AcrossBlocks => format!("two blocks use `{name}` with nothing that orders them"),
        Cause::Lockstep | Cause::NoBarrier => {
            format!("two threads use `{name}` with no barrier between them")
        }
    };
    Finding {
        kind: Kind::DataRace,
        severity: if cause == Cause::SameValue {
            Severity::Warning
        } else {
            Severity::Error
        },
        message,
        help: help(scene, example, cause, &labels[0]),
        labels,
        buffer: Some(name.clone()),
        element: Some(element as i64),
        count,
        notes,
    }
}

/// What the kernel's author may have trusted to order the accesses.
fn misconceptions(
    cause: Cause,
    example: &Conflict,
    uses: &[Use],
) -> impl Iterator<Item = &'static str> {
    let is_atomic = |using: &Use| using.atomic_within.is_some() && !using.is_volatile;
    let sides = example.sides.map(|side| side.using);
    let atomic_sides = sides.iter().filter(|using| is_atomic(using)).count();
    let may_signal = matches!(cause, Cause::AcrossBlocks | Cause::LostUpdate) && atomic_sides == 0;
    let notes = [
        (
            cause == Cause::Lockstep,
            "the two threads are in one warp, but a warp's lanes need not run in step",
        ),
        (
            cause != Cause::SameValue && sides.iter().any(|using| using.is_volatile),
            "a volatile access is not cached in a register, but it orders nothing",
        ),
        (
            atomic_sides == 1,
            "only one of the two accesses is atomic, which does not protect the other",
        ),
        (
            may_signal && uses.iter().any(is_atomic),
            "an atomic orders other accesses only with `Release` and `Acquire`, or with `thread::device_fence()` on both sides",
        ),
    ];
    notes
        .into_iter()
        .filter_map(|(applies, note)| applies.then_some(note))
}

fn labels(scene: &Scene, conflict: &Conflict, cause: Cause, element: &str) -> Vec<Label> {
    let (write, other) = write_first(conflict);
    let read_is_first = conflict.reach != Reach::Grid && !program_order(scene, conflict).0.writes();
    let action = if write.using.operation == Operation::Atomic {
        "updates"
    } else {
        "writes"
    };
    let reaction = match other.using.operation {
        Operation::Read if cause == Cause::LostUpdate => {
            "may have read before that, and will overwrite"
        }
        Operation::Read if read_is_first => "may still be reading",
        Operation::Read => "may read before it is written",
        Operation::Write => "writes too",
        Operation::Atomic if other.using.atomic_within == Some(Scope::Block) => "updates too",
        Operation::Atomic => "updates atomically",
    };
    let [writer, rival] = [write, other].map(|side| scene.thread(side.block, side.thread));
    let who = if conflict.reach == Reach::Grid {
        wording::thread_of_block(writer)
    } else {
        wording::thread(writer)
    };
    let label = |side: Side, thread, text| Label {
        location: scene.location(side.using.pc).clone(),
        thread: Some(thread),
        text,
    };
    vec![
        label(write, writer, format!("{who} {action} {element} ...")),
        label(
            other,
            rival,
            format!("... which {} {reaction}", wording::thread_of_block(rival)),
        ),
    ]
}

fn help(scene: &Scene, conflict: &Conflict, cause: Cause, main: &Label) -> String {
    let is_cuda = main
        .location
        .file
        .as_ref()
        .is_some_and(|file| !file.ends_with(".rs"));
    let barrier = match cause {
        Cause::SameValue => return "let one thread store it, or use an atomic store".into(),
        Cause::NarrowScope => return "use atomics with the scope of the device".into(),
        Cause::LostUpdate => {
            return "use an atomic operation, such as `view.atomic(i).add(1)`, which reads and writes in one step".into();
        }
        Cause::TwoWriters => {
            return "give each thread an element of its own: check that the index uses both the block's and the \
                    thread's, on every axis of the launch"
                .into();
        }
        Cause::AcrossBlocks => {
            return "a barrier holds only its own block: read in a second launch, or write to a buffer \
                    that this launch does not read"
                .into();
        }
        Cause::Lockstep if is_cuda => "`__syncwarp()`",
        Cause::NoBarrier if is_cuda => "`__syncthreads()`",
        Cause::Lockstep => "`warp::sync()`",
        Cause::NoBarrier => "`thread::sync_threads()`",
    };
    let (first, second) = program_order(scene, conflict);
    let [from, to] = [first, second].map(|side| scene.location(side.using.pc));
    if wording::same_line(from, to) {
        return match first.writes() {
            true => format!(
                "call {barrier} after each round of this line, so that it ends before the next begins"
            ),
            false => format!("read into a variable, call {barrier}, and only then write"),
        };
    }
    let what = match (first.writes(), second.writes()) {
        (_, false) => "reads the element",
        (false, true) => "overwrites the element",
        (true, true) => "writes the element again",
    };
    let [from, to] = [from, to].map(|location| wording::line(location, &main.location));
    format!("call {barrier} after {from}, before {to} {what}")
}
