//! Where the signedness of an integer's type means nothing, since the opcode says how its bits are read.

use crate::spec::Op::{self, *};

/// Whether the result may be of a signed type or of an unsigned one, whatever the operands are.
pub fn gives_any_signedness(op: Op) -> bool {
    matches!(op, IAdd | ISub | IMul | SDiv | SRem | SMod | SNegate | Not | BitwiseAnd | BitwiseOr | BitwiseXor)
        || matches!(op, ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic)
}

/// Whether each integer operand may be of either signedness.
pub fn ignores_signedness(op: Op) -> bool {
    gives_any_signedness(op)
        || matches!(op, IEqual | INotEqual)
        || matches!(op, SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual)
        || matches!(op, ULessThan | ULessThanEqual | UGreaterThan | UGreaterThanEqual)
        || matches!(op, ConvertSToF | ConvertUToF | SConvert | UConvert | AccessChain | InBoundsAccessChain)
}

/// Like [`ignores_signedness`], for the operand at `position` alone.
pub fn ignores_signedness_at(op: Op, position: usize) -> bool {
    match op {
        // The offset and the count.
        BitFieldUExtract | BitFieldSExtract => position >= 1,
        BitFieldInsert => position >= 2,
        _ => ignores_signedness(op),
    }
}
