//! The decoder's own form of a function, on registers without limit.

use super::allocate::Allocation;
use super::locations::Place;
use crate::program::{Action, Control, Frame};
use crate::undefined::Flow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    /// An index into the function's registers.
    Virtual(u32),
    /// An index into the program's pinned registers.
    Pinned(u32),
}

pub(super) fn virtuals_of(values: impl Iterator<Item = Value>) -> impl Iterator<Item = usize> {
    values.filter_map(|value| match value {
        Value::Virtual(register) => Some(register as usize),
        Value::Pinned(_) => None,
    })
}

/// An op before it has its slots. Until the function is complete, its targets are labels.
pub(super) struct Step {
    pub action: Action,
    /// The predicate, and whether it is negated.
    pub guard: Option<(Value, bool)>,
    /// The results, then the sources.
    pub operands: Vec<Value>,
    pub results: usize,
    pub meaning: super::meaning::Meaning,
    pub modifiers: u32,
    pub role: Role,
    pub flow: Flow,
    pub place: Place,
    /// Whether the lanes that meet here must all come from one call in the source.
    pub is_one_call: bool,
    /// Whether it stands for an instruction of the PTX.
    pub counted: bool,
    pub flops: u8,
    /// The number of a `pmevent`.
    pub event: Option<u8>,
    /// Its share of the step budget, which follows the time that it takes.
    pub cost: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Other,
    /// Its one result is its one source.
    Copy,
    /// A call that does not come back, as far as one can tell.
    DeadEnd,
}

impl Step {
    pub fn sources(&self) -> impl Iterator<Item = Value> {
        let guard = self.guard.map(|(predicate, _)| predicate);
        self.operands[self.results..].iter().copied().chain(guard)
    }
}

/// A function that is ready to be linked. Its targets are indices into `steps`.
pub(super) struct Lowered {
    pub index: usize,
    pub frame: Frame,
    pub steps: Vec<Step>,
    pub tables: Vec<Vec<u32>>,
    pub allocation: Allocation,
}

impl Lowered {
    /// The function of each call; none for an indirect one.
    pub fn callees(&self) -> impl Iterator<Item = Option<usize>> {
        self.steps.iter().filter_map(|step| match step.action {
            Action::Control(Control::Call { callee, .. }) => Some(callee.map(|f| f as usize)),
            _ => None,
        })
    }
}
