//! The decorations of an instruction as flags, and the one rule for what becomes of them in a rewrite.

use crate::base::Id;
use crate::ir::Module;
use crate::spec::{Decoration, OnValue};

bitflags::bitflags! {
    /// The kinds of decoration that an instruction has. [`OnValue`] says what each means.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u8 {
        const RESTRICTED = 1;
        const LOW_PRECISION = 1 << 1;
        const NO_OVERFLOW = 1 << 2;
        const FAST_MATH = 1 << 3;
        const UNIFORM = 1 << 4;
        const SEMANTIC = 1 << 5;
    }
}

impl Flags {
    fn of(kind: Decoration) -> Self {
        match kind.row().on_value {
            OnValue::Restriction => Self::RESTRICTED,
            OnValue::LowPrecision => Self::LOW_PRECISION,
            OnValue::NoOverflow => Self::NO_OVERFLOW,
            OnValue::FastMath => Self::FAST_MATH,
            OnValue::Uniformity => Self::UNIFORM,
            OnValue::Semantic => Self::SEMANTIC,
            OnValue::Hint => Self::empty(),
        }
    }
}

impl Module {
    #[inline]
    pub fn flags(&self, id: Id) -> Flags {
        if self.is_decorated(id) { self.gather_flags(id) } else { Flags::empty() }
    }

    #[inline(never)]
    fn gather_flags(&self, id: Id) -> Flags {
        self.decorations(id).fold(Flags::empty(), |flags, found| flags | Flags::of(found.kind))
    }

    /// Whether the opcode and the operands of `id` say all that it computes, and anything may use its result. Only then
    /// may a rule fold it, look through it or give it to another user.
    #[inline]
    pub fn is_transparent(&self, id: Id) -> bool {
        !self.flags(id).contains(Flags::SEMANTIC)
    }
}

/// The part that an instruction has in a rewrite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It gives way to a value that was computed otherwise, and still is.
    Replaced,
    /// It gives way to another instruction with the same opcode and operands.
    Duplicate,
    /// It stands for its duplicate too.
    Survivor,
    /// It computes the same result from values that it did not get before.
    Reformulated,
    /// It computes the same result in another way, from what it had or from values that it only passes on.
    Rearranged,
    /// It runs again, somewhere else.
    Recomputed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Stays,
    /// What takes the instruction's place gets it.
    Passes,
    Goes,
    ForbidsRewrite,
}

/// What becomes of the decoration `kind` of an instruction in that `role`, unless the other side has it too.
pub fn fate(kind: Decoration, role: Role) -> Fate {
    use Role::*;
    match (kind.row().on_value, role) {
        (OnValue::Uniformity, Recomputed) => Fate::Goes,
        (_, Recomputed) => Fate::Stays,
        (OnValue::Semantic, _) | (OnValue::FastMath, Duplicate | Survivor | Reformulated) => Fate::ForbidsRewrite,
        (OnValue::Restriction, Replaced | Duplicate) => Fate::Passes,
        // What an instruction was permitted or promised concerned only a computation that is gone.
        (_, Replaced | Duplicate) => Fate::Goes,
        (OnValue::Restriction | OnValue::Uniformity, _) | (OnValue::Hint, Reformulated | Rearranged) => Fate::Stays,
        (OnValue::LowPrecision | OnValue::FastMath, Rearranged) => Fate::Stays,
        (OnValue::LowPrecision | OnValue::NoOverflow | OnValue::Hint, _) => Fate::Goes,
    }
}

/// Whether the decoration `kind` of a variable is true of each value that the variable holds.
pub fn holds_of_contents(kind: Decoration) -> bool {
    matches!(kind.row().on_value, OnValue::Restriction | OnValue::LowPrecision)
}
