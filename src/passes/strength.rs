//! Replacing multiplications and unsigned divisions by a power of two with shifts and masks.

use crate::base::Id;
use crate::eval::Value;
use crate::ir::Module;
use crate::spec::Op;

pub fn reduce_strength(module: &mut Module) -> bool {
    module.edit_functions(|module, function| function.body().fold(false, |changed, id| changed | reduce(module, id)))
}

fn reduce(module: &mut Module, id: Id) -> bool {
    let exponent = |power: u64| power.trailing_zeros().into();
    let (op, positions, operand_for): (_, &[usize], fn(u64) -> u64) = match module.op(id) {
        Op::IMul => (Op::ShiftLeftLogical, &[1, 0], exponent),
        Op::UDiv => (Op::ShiftRightLogical, &[1], exponent),
        Op::UMod => (Op::BitwiseAnd, &[1], |power| power - 1),
        _ => return false,
    };
    let Some((at, powers)) = positions.iter().find_map(|&at| Some((at, powers_of_two(module, module.arg(id, at))?)))
    else {
        return false;
    };
    let lanes = Value::new(powers.shape, powers.lanes.into_iter().map(operand_for));
    let constant = module.constant(module.type_of(module.arg(id, at)), &lanes);
    module.reformulate(id, op, &[module.operands(id)[1 - at], constant.into()])
}

fn powers_of_two(module: &Module, id: Id) -> Option<Value> {
    module.constant_value(id).filter(|value| value.lanes.iter().all(|lane| lane.is_power_of_two()))
}
