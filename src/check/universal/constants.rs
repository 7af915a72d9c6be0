//! Constants and specialization constants.

use super::{arithmetic, composites, memory, signatures};
use crate::check::frame::want::{BOOL, Lanes, Want, any_width};
use crate::check::frame::*;

pub const RULES: &[Rule] = &[Rule::each("constant.types", Op::is_constant, check).safety()];

pub fn check(inst: &Subject) -> Verdict {
    match inst.op {
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => inst.want_result(BOOL),
        Op::Constant | Op::SpecConstant => {
            inst.want_result(any_width(Kinds::NUMERIC, Lanes::Scalar))?;
            let words = usize::from(inst.result_shape().width.div_ceil(32));
            require!(inst.operands.len() == words, "a value of its type takes {words} words");
            Ok(())
        }
        Op::ConstantComposite | Op::SpecConstantComposite => {
            are_constant(inst)?;
            composites::one_for_each_part(inst)
        }
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
            are_constant(inst)?;
            composites::replicate(inst)
        }
        Op::ConstantSampler => inst.want_result(Want::Declared(Op::TypeSampler)),
        Op::SpecConstantOp => operation(inst),
        _ => Ok(()),
    }
}

fn are_constant(inst: &Subject) -> Verdict {
    for id in inst.operands.ids() {
        let op = inst.module.op(id);
        require!(op.is_constant() || matches!(op, Op::Undef | Op::PoisonKHR), "{} is not a constant", inst.name(id));
        require!(
            inst.op.is_spec_constant() || !op.is_spec_constant(),
            "{} is a specialization constant, so this must be one too",
            inst.name(id)
        );
    }
    Ok(())
}

/// Specializing turns the operation into an instruction of its own, so it has that instruction's rules.
fn operation(inst: &Subject) -> Verdict {
    let op = Op::from_word(inst.word_at(0)?).filter(|&op| can_specialize(op));
    let op = op.ok_or("the operation is not one that a constant can have")?;
    let inst = Subject { op, ..inst.skip(1) };
    [signatures::check, arithmetic::check, composites::check, memory::check].iter().try_for_each(|check| check(&inst))
}

fn can_specialize(op: Op) -> bool {
    use OpClass::*;
    matches!(op.class(), Arithmetic | Bit | Composite | Conversion | RelationalAndLogical)
        || matches!(op, Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV)
        || op.name().contains("AccessChain")
}
