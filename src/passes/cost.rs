//! What code costs to run, in simple operations.

use crate::base::Id;
use crate::ir::Module;
use crate::spec::Op;

pub fn cost(module: &Module, id: Id) -> u32 {
    match module.op(id) {
        op if op.is_access_chain() || module.is_debug(id) => 0,
        Op::ExtInst | Op::FDiv | Op::FMod | Op::FRem => 3,
        Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod => 4,
        Op::MatrixTimesMatrix | Op::MatrixTimesVector | Op::VectorTimesMatrix => 8,
        _ => 1,
    }
}
