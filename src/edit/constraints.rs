//! Keeping constants out of the operands that refuse them.
//!
//! A value does not know its users, so it is replaced without asking them. Each then gets what it may have: a constant
//! that it refuses reaches it through a copy, which has the same value and is no constant.

use crate::ir::Module;
use crate::meaning::OperandLimits;
use crate::spec::Op;

pub fn shield_constants(module: &mut Module, limits: &OperandLimits) {
    module.edit_functions(|module, function| {
        for block in function.blocks.values_mut() {
            if !block.body.iter().any(|&id| limits.is_violated_by(module, id)) {
                continue;
            }
            for id in std::mem::take(&mut block.body) {
                for position in limits.violations(module, id) {
                    let (constant, origin) = (module.arg(id, position), module.origin(id).helper());
                    let shield = module.add(Op::CopyObject, module.result_type(constant), &[constant.into()], origin);
                    module.pin(shield);
                    module.set_arg(id, position, shield);
                    block.body.push(shield);
                }
                block.body.push(id);
            }
        }
        false
    });
}
