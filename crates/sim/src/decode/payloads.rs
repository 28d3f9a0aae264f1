//! Finds the loads whose value a correct program may throw away.
//!
//! A compiler loads an enum's payload together with its tag, and only then tests the tag. So the
//! payload of a `None` is read although nothing ever wrote it.

use super::step::{Lowered, Step, Value, virtuals_of};
use crate::program::{Action, Class};

/// How many steps may lie between the two loads.
const REACH: usize = 6;
/// How many steps, such as a mask or a conversion, may lie between a tag's load and its test.
const DETOURS: usize = 2;

/// For each step, whether it is a load beside one of a value that is compared with a constant.
pub(super) fn beside_a_tag(function: &Lowered) -> Vec<bool> {
    let (steps, virtuals) = (&function.steps, &function.allocation.virtuals);
    let mut is_tested: Vec<_> = virtuals
        .iter()
        .map(|register| register.class == Class::Predicate)
        .collect();
    let gives_tested = |step: &Step, is_tested: &[bool]| {
        registers(&step.operands[..step.results]).any(|result| is_tested[result])
    };
    for _ in 0..=DETOURS {
        for step in steps {
            let mut sources = registers(&step.operands[step.results..]);
            if let (Action::Compute(_), Some(only), None) =
                (step.action, sources.next(), sources.next())
            {
                is_tested[only] |= gives_tested(step, &is_tested);
            }
        }
    }
    let address = |step: &Step| match step.action {
        Action::Load(_) => step.operands.get(step.results).copied(),
        _ => None,
    };
    let is_beside_a_tag = |(index, step): (usize, &Step)| {
        let mut near = index.max(REACH) - REACH..steps.len().min(index + REACH + 1);
        address(step).is_some()
            && near.any(|other| {
                other != index
                    && address(&steps[other]) == address(step)
                    && gives_tested(&steps[other], &is_tested)
            })
    };
    steps.iter().enumerate().map(is_beside_a_tag).collect()
}

fn registers(values: &[Value]) -> impl Iterator<Item = usize> {
    virtuals_of(values.iter().copied())
}
