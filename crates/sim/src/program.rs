//! A decoded kernel: what the decoder makes and the executor runs.

use std::collections::BTreeMap;

use crate::alu::{Run, Slots, Type};
use crate::module::SharedLayout;
use crate::observe::{Ordering, Scope, Site};
use crate::registers::Mask;
use crate::undefined::Flow;
use crate::{Error, Location, Space};

/// In place of a program counter that does not exist.
pub(crate) const NOWHERE: u32 = u32::MAX;

/// In the last slot of an [`Action::Reserve`] for a variable, and not for an `alloca`.
pub(crate) const DECLARED: u32 = 1;

/// A kernel and all that it calls. It starts at program counter 0.
#[derive(Default)]
pub(crate) struct Program {
    pub ops: Vec<Op>,
    /// One for each op.
    pub sites: Vec<Site>,
    /// One for each op.
    pub flows: Vec<Flow>,
    pub entry: Location,
    /// Where each function starts, by its index in the module. One that only a pointer can reach
    /// is refused when it is called.
    pub functions: BTreeMap<usize, Result<u32, Error>>,
    /// Where each function starts, in order, and its frame.
    pub frames: Vec<(u32, Frame)>,
    /// The most bytes in any of those.
    pub largest_frame: u64,
    /// Whether some of its functions call each other in a circle.
    pub may_recurse: bool,
    /// How many branches have a number: all the conditional ones, if there is a block barrier.
    pub numbered_branches: u32,
    /// The targets of each `brx.idx`.
    pub tables: Vec<Vec<u32>>,
    /// The registers that each call saves, and that each function clears.
    pub register_lists: Vec<Vec<Register>>,
    /// The registers that are filled before a warp starts.
    pub pinned: Vec<(Register, Pinned)>,
    /// The predicate that guards the ops that have no guard.
    pub always: u32,
    /// How many registers a warp needs, by [`Class`].
    pub register_counts: [u32; 3],
    pub shared: SharedLayout,
    /// Where each parameter is in the parameter space.
    pub parameter_offsets: Vec<u64>,
    pub axes_read: [bool; 3],
    pub uses_heap: bool,
    pub uses_reserved_shared: bool,
}

impl Program {
    /// The index in `frames` of the function that an op is in.
    pub fn function_at(&self, pc: u32) -> usize {
        self.frames.partition_point(|(start, _)| *start <= pc) - 1
    }

    /// Whether a run with no race may still depend on the order in which the threads run.
    pub fn can_tell_order(&self) -> bool {
        let mut only_update = None;
        self.ops.iter().any(|op| match op.action {
            Action::Load(shape) | Action::Store(shape) => shape.ordering != Ordering::Weak,
            // Updates of one kind give the same integer in any order, unless a thread looks.
            Action::Atomic(update, ty, _) => {
                use {Type::*, Update::*};
                op.slots[5] != 0
                    || !matches!(update, And | Or | Xor | Add | Min | Max)
                    || !matches!(ty, B32 | U32 | S32 | B64 | U64 | S64)
                    || *only_update.get_or_insert(update) != update
            }
            _ => false,
        })
    }

    /// The registers that the call at `pc` saves.
    pub fn saved_by(&self, pc: u32) -> &[Register] {
        match self.ops[pc as usize].action {
            Action::Control(Control::Call { saved, .. }) => &self.register_lists[saved as usize],
            _ => &[],
        }
    }
}

/// What a call of a function takes of a GPU's stack, in bytes. Only ptxas knows it exactly.
#[derive(Clone)]
pub(crate) struct Frame {
    /// The function's name in the source.
    pub name: String,
    pub least: u64,
    pub most: u64,
}

/// The part of `Registers` that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Narrow,
    Wide,
    Predicate,
}

impl Class {
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::Pred => Self::Predicate,
            Type::B64 | Type::U64 | Type::S64 | Type::F64 => Self::Wide,
            _ => Self::Narrow,
        }
    }

    pub fn bits(self) -> u8 {
        match self {
            Self::Narrow => 32,
            Self::Wide => 64,
            Self::Predicate => 1,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Register {
    pub class: Class,
    pub slot: u32,
}

/// The content of a register that no instruction of the PTX writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pinned {
    Constant(u64),
    Special(Special),
    /// Part of the kernel's parameters.
    Argument {
        offset: u64,
        bytes: u8,
        signed: bool,
    },
    /// The address of a global or constant variable, plus some bytes.
    Variable(usize, i64),
    /// Carries eight bytes of a call's arguments or results.
    Transfer(usize),
}

/// A special register that does not change while a thread runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    Multiprocessor,
    /// The lanes below, at and above this one.
    LaneMask([bool; 3]),
    DynamicSharedBytes,
    SharedBytes,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Op {
    pub action: Action,
    /// The results, then the sources.
    pub slots: Slots,
    pub guard: u32,
    /// All ones if the guard is negated.
    pub negate: Mask,
    /// The program counter after the straight line that it is in.
    pub end: u32,
    /// PTX instructions from here to `end`.
    pub instructions: u16,
    /// Steps of the budget from here to `end`.
    pub steps: u16,
}

const _: () = assert!(size_of::<Op>() == 64, "an op fills one cache line");

/// What an op does. The comments give its slots.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Action {
    Nothing,
    Compute(Run),
    /// The values, the address.
    Load(Shape),
    /// The address, the values.
    Store(Shape),
    /// The old value, the address, two operands. The last slot is 1 if the old value is used.
    Atomic(Update, Type, Shape),
    /// The shared address, the global address, how many bytes to read.
    CopyAsync(u8),
    CommitCopies,
    /// Waits until no more than this many groups are pending.
    WaitForCopies(u32),
    Fence(Ordering, Scope),
    ActiveMask,
    Clock,
    /// The nanoseconds.
    Sleep,
    /// Clears the registers of this list, which the function may read before it writes them.
    Enter(u32),
    /// The local address, the size.
    Reserve,
    SaveStack,
    RestoreStack,
    /// The result, then the arguments.
    Library(Library),
    /// The operands of its note.
    Trap(Trap),
    Control(Control),
}

/// An op that ends a straight line. Only a branch has a guard.
#[derive(Clone, Copy)]
pub(crate) enum Control {
    /// Lanes that part here meet again at `join`. The last slot is its number, if it has one.
    Branch {
        target: u32,
        join: u32,
    },
    /// The index.
    Switch {
        table: u32,
        join: u32,
    },
    /// The function's address. `saved` is a list of registers.
    Call {
        callee: Option<u32>,
        saved: u32,
    },
    Return,
    Exit,
    /// The reduction's result, the barrier's number, the thread count or 0, the predicate.
    Barrier(Barrier),
    /// The result, a predicate result, the member mask, the value, two more for `shfl`.
    Collective(Collective),
}

/// How an instruction accesses memory.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub offset: i64,
    /// Missing for a generic address.
    pub space: Option<Space>,
    pub wide_address: bool,
    pub element_bytes: u8,
    pub elements: u8,
    pub signed: bool,
    pub ordering: Ordering,
    pub scope: Scope,
    /// Whether a load promises that nothing in the launch writes its bytes.
    pub is_read_only: bool,
}

impl Shape {
    pub fn bytes(&self) -> u64 {
        u64::from(self.element_bytes) * u64::from(self.elements)
    }

    /// A weak access of one element at a 64-bit address.
    pub fn plain(space: Option<Space>, element_bytes: u8) -> Self {
        Self {
            offset: 0,
            space,
            wide_address: true,
            element_bytes,
            elements: 1,
            signed: false,
            ordering: Ordering::Weak,
            scope: Scope::Device,
            is_read_only: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    And,
    Or,
    Xor,
    Add,
    Min,
    Max,
    Increment,
    Decrement,
    Exchange,
    CompareAndSwap,
}

impl Update {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "and" => Self::And,
            "or" => Self::Or,
            "xor" => Self::Xor,
            "add" => Self::Add,
            "min" => Self::Min,
            "max" => Self::Max,
            "inc" => Self::Increment,
            "dec" => Self::Decrement,
            "exch" => Self::Exchange,
            "cas" => Self::CompareAndSwap,
            _ => return None,
        })
    }
}

/// A function that the driver provides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Library {
    Print,
    Malloc,
    Free,
    AssertFail,
}

/// The note on a `trap`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trap {
    Bare,
    Panic,
    Index,
    Range,
    Bounds,
    Bounds2,
    LanesSkip,
    NoSuchLane,
    ThreadsSkip,
}

#[derive(Clone, Copy)]
pub(crate) struct Barrier {
    pub kind: BarrierKind,
    /// Whether all threads must come to this very instruction, as for `bar` but not `barrier`.
    pub aligned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BarrierKind {
    Wait,
    Arrive,
    Count,
    All,
    Any,
}

/// An instruction for which the lanes of a mask come together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Collective {
    Synchronize,
    ShuffleUp,
    ShuffleDown,
    ShuffleButterfly,
    ShuffleIndex,
    All,
    Any,
    Uniform,
    Ballot,
    MatchAny(Class),
    MatchAll(Class),
    Reduce(Update, Type),
    Elect,
}

impl Collective {
    pub fn is_shuffle(self) -> bool {
        use Collective::*;
        matches!(
            self,
            ShuffleUp | ShuffleDown | ShuffleButterfly | ShuffleIndex
        )
    }
}
