//! Removes the specialization constants that are another one under every specialization, such as `N * 1`.

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::SpecConstantOp;
use crate::listing::Operands;
use crate::spec::{Op, Section};

pub fn drop_spec_identities(module: &mut Module) -> bool {
    let derived: Vec<Id> = module.globals().iter().copied().filter(|&id| module.op(id) == Op::SpecConstantOp).collect();
    let mut changed = false;
    for id in derived {
        module.resolve_args(id);
        if let Some(same) = same_as(module, id).map(|same| module.resolve(same))
            && module.op(same).is_spec_constant()
            && module.type_of(same) == module.type_of(id)
            && !module.is_decorated(id)
        {
            module.replace_global(id, same);
            changed = true;
        }
    }
    changed && module.retain(Section::Globals, |module, id| !module.is_replaced(id))
}

fn same_as(module: &Module, id: Id) -> Option<Id> {
    let SpecConstantOp { op } = module.view(id)?;
    let operands = module.rest::<SpecConstantOp>(id);
    let first = operands.first()?.id()?;
    if op == Op::CompositeExtract {
        let is_listed = module.op(first) == Op::SpecConstantComposite
            && module.op(module.type_of(first)) == Op::TypeVector
            && operands.len() == 2;
        return module.operands(first).get(operands.words().next()? as usize)?.id().filter(|_| is_listed);
    }
    let (neutral, commutes) = match op {
        Op::IAdd | Op::BitwiseOr | Op::BitwiseXor => (0, true),
        Op::ISub | Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => (0, false),
        Op::IMul => (1, true),
        Op::UDiv | Op::SDiv => (1, false),
        _ => return None,
    };
    let second = operands.get(1)?.id()?;
    let is_neutral = |operand| module.scalar_bits(operand) == Some(neutral);
    if is_neutral(second) { Some(first) } else { (commutes && is_neutral(first)).then_some(second) }
}
