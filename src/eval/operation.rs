//! The operations, and the ways in which one can fail to give a value.

use crate::spec::{Glsl, Op};

/// An opcode, or an instruction of GLSL.std.450.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Core(Op),
    Glsl(Glsl),
}

/// Why an operation gave no result. Each of the first three may stand in for those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoValue {
    /// It is some value of its type, but the specification does not say which.
    Undefined,
    /// It is no value of its type, and nor is anything that is computed from it.
    Poison,
    /// Merely to run the operation on these operands is undefined behaviour.
    UndefinedBehaviour,
    /// The operation is not one of this module's, or not for these shapes.
    NotModelled,
}

impl NoValue {
    pub(super) fn when(self, condition: bool) -> Result<(), Self> {
        if condition { Err(self) } else { Ok(()) }
    }
}

pub(super) fn require(well_shaped: bool) -> Result<(), NoValue> {
    NoValue::NotModelled.when(!well_shaped)
}
