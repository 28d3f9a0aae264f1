//! Finds what becomes of a loaded value.
//!
//! A compiler packs padding into words, and computes with an enum's payload before it knows the
//! variant. In memory that has no types, only a load that is none of that can be called a mistake.

use super::step::{Lowered, Role, Step, Value, virtuals_of};
use crate::program::Action;

/// How many steps may lie between a load and its use.
const REACH: usize = 64;

/// For each step, whether it is a load whose value is used before the next branch, to some effect.
pub(super) fn surely_used(function: &Lowered) -> Vec<bool> {
    let steps = &function.steps;
    let matters = matters(function);
    let is_used = |(index, step): (usize, &Step)| {
        matches!(step.action, Action::Load(_)) && is_used_in(step, &steps[index + 1..], &matters)
    };
    steps.iter().enumerate().map(is_used).collect()
}

fn is_used_in(load: &Step, rest: &[Step], matters: &[bool]) -> bool {
    let mut holders = load.operands[..load.results].to_vec();
    for step in rest.iter().take(REACH) {
        let (results, sources) = step.operands.split_at(step.results);
        let takes_it = match step.action {
            Action::Store(_) => holders.contains(&sources[0]),
            _ => step.sources().any(|source| holders.contains(&source)),
        };
        holders.retain(|holder| !results.contains(holder));
        match step.role {
            _ if !takes_it => {}
            Role::Copy | Role::Rearrange | Role::Shift => holders.extend(results),
            Role::Merge | Role::Choose => {}
            _ if has_effect(step) => return true,
            _ if virtuals_of(results.iter().copied()).any(|result| matters[result]) => return true,
            _ => {}
        }
        if matches!(step.action, Action::Control(_)) {
            break;
        }
    }
    false
}

/// A pinned result is a call's argument, or a function's result.
fn has_effect(step: &Step) -> bool {
    let is_pinned = |value: &Value| matches!(value, Value::Pinned(_));
    !matches!(step.action, Action::Compute(_))
        || step.operands[..step.results].iter().any(is_pinned)
}

/// For each register, whether its value reaches an effect with no step that may drop it.
fn matters(function: &Lowered) -> Vec<bool> {
    let mut comes_from = vec![Vec::new(); function.allocation.virtuals.len()];
    let mut pending = Vec::new();
    for step in &function.steps {
        if has_effect(step) {
            pending.extend(virtuals_of(step.sources()));
        } else if !matches!(step.role, Role::Merge | Role::Choose) {
            for result in virtuals_of(step.operands[..step.results].iter().copied()) {
                comes_from[result].extend(virtuals_of(step.sources()));
            }
        }
    }
    origins(pending, &comes_from)
}

/// For each register, whether anything looks at its value, rather than passing it on.
pub(super) fn examined(function: &Lowered) -> Vec<bool> {
    let mut comes_from = vec![Vec::new(); function.allocation.virtuals.len()];
    let mut pending = Vec::new();
    for step in &function.steps {
        let (results, sources) = step.operands.split_at(step.results);
        match (step.role, step.action) {
            (Role::Copy | Role::Rearrange, _) => {
                for result in virtuals_of(results.iter().copied()) {
                    comes_from[result].extend(virtuals_of(sources.iter().copied()));
                }
            }
            (Role::Merge, _) => {}
            (_, Action::Store(_)) => pending.extend(virtuals_of(sources[..1].iter().copied())),
            _ => pending.extend(virtuals_of(step.sources())),
        }
    }
    origins(pending, &comes_from)
}

/// Marks the `pending` registers, and all that they come from.
fn origins(mut pending: Vec<usize>, comes_from: &[Vec<usize>]) -> Vec<bool> {
    let mut marked = vec![false; comes_from.len()];
    while let Some(register) = pending.pop() {
        if !std::mem::replace(&mut marked[register], true) {
            pending.extend(&comes_from[register]);
        }
    }
    marked
}
