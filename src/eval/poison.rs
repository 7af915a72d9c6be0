//! Operands that are not values.
//!
//! Poison in any operand makes the result poison, even `false && poison`. Only `OpSelect` hides it, on the side that it
//! does not take. An undefined operand is still some value, so `0 & undefined` is 0.

use super::operation::Operation;
use super::value::Lane;
use crate::spec::Op;

/// What a lane holds in place of a value. A value may stand in for either, and undefined for poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Indefinite {
    Undefined,
    Poison,
}

pub type MaybeLane = Result<Lane, Indefinite>;

/// One lane of a lanewise `operation`, some of whose operands are indefinite.
pub fn propagate(operation: Operation, args: &[MaybeLane]) -> Result<u64, Indefinite> {
    let worst = args.iter().filter_map(|arg| arg.err()).max().unwrap_or(Indefinite::Undefined);
    match (operation, args) {
        (Operation::Core(Op::Select), &[Ok(condition), yes, no]) => {
            if condition.bits != 0 { yes } else { no }.map(|lane| lane.bits)
        }
        _ if worst == Indefinite::Poison => Err(worst),
        (Operation::Core(Op::Select), &[_, Ok(yes), Ok(no)]) if yes == no => Ok(yes.bits),
        (Operation::Core(op), &[Ok(known), _] | &[_, Ok(known)]) if absorbs(op, known) => Ok(known.bits),
        _ => Err(worst),
    }
}

/// Whether `operand` is the result of `op` whatever value the other operand has.
fn absorbs(op: Op, operand: Lane) -> bool {
    match op {
        Op::LogicalAnd | Op::BitwiseAnd | Op::IMul => operand.bits == 0,
        Op::LogicalOr | Op::BitwiseOr => operand.bits == operand.scalar.mask(),
        _ => false,
    }
}
