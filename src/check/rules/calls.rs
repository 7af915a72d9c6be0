//! Functions, calls, and the ends of blocks.

use super::want::INT;
use crate::base::Id;
use crate::check::facts::Role;
use crate::check::subject::Subject;
use crate::check::{Verdict, require};
use crate::ir::{Block, Function, Type};
use crate::listing::Operands;
use crate::spec::Op;

pub fn function(inst: &Subject, function: &Function) -> Verdict {
    let ty = inst.id(1)?;
    let (Role::Type, Type::Function { result, params }) = (inst.facts.of[ty].role, inst.module.decode_type(ty)) else {
        return Err(format!("{} is not a function type", inst.name(ty)));
    };
    inst.expect_result(result, "that of the function type")?;
    let found = function.params.len();
    // Other validators let a function leave out its last parameters, which it then cannot use.
    require!(found <= params.len(), "it has {found} parameters, but its type has {}", params.len());
    for (&param, wanted) in function.params.iter().zip(params.ids()) {
        let fits = inst.module.result_type(param) == Some(wanted);
        require!(fits, "the parameter {} must have the type {}", inst.name(param), inst.name(wanted));
    }
    Ok(())
}

pub fn call(inst: &Subject) -> Verdict {
    let callee = inst.id(0)?;
    require!(inst.facts.of[callee].role == Role::Function, "{} is not a function", inst.name(callee));
    inst.expect_result(inst.module.type_of(callee), "that of the function")?;
    let (params, arguments) = (&inst.module.operands(inst.module.arg(callee, 1))[1..], &inst.operands[1..]);
    require!(
        params.len() == arguments.len(),
        "{} takes {} arguments, not {}",
        inst.name(callee),
        params.len(),
        arguments.len()
    );
    for (argument, param) in arguments.ids().zip(params.ids()) {
        if !(inst.facts.options.before_hlsl_legalization && point_alike(inst, inst.type_of(argument)?, param)) {
            inst.expect_type(argument, param, "the parameter")?;
        }
    }
    Ok(())
}

/// An HLSL compiler passes pointers whatever their storage class and layout, and relies on inlining.
fn point_alike(inst: &Subject, left: Id, right: Id) -> bool {
    let pointee = |ty| inst.as_pointer(ty)?.pointee;
    pointee(left).zip(pointee(right)).is_some_and(|(left, right)| inst.facts.match_logically(left, right))
}

#[inline]
pub fn terminator(inst: &Subject, function: &Function, block: &Block) -> Verdict {
    match block.merge_targets(inst.module) {
        Some(merge) if merge.block == block.label => return Err("a header cannot be its own merge block".into()),
        Some(merge) if merge.continue_target.is_some() => {
            require!(matches!(inst.op, Op::Branch | Op::BranchConditional), "it cannot follow an OpLoopMerge");
            require!(merge.continue_target != Some(merge.block), "a loop's merge block cannot be its continue target");
        }
        Some(_) => {
            require!(matches!(inst.op, Op::BranchConditional | Op::Switch), "it cannot follow an OpSelectionMerge");
        }
        None => {}
    }
    let returned = inst.module.type_of(function.id);
    match inst.op {
        Op::Return => {
            require!(inst.module.op(returned) == Op::TypeVoid, "the function must return a {}", inst.name(returned));
        }
        Op::ReturnValue => inst.expect_type(inst.id(0)?, returned, "the function's result")?,
        Op::BranchConditional => {
            require!(matches!(inst.operands.len(), 3 | 5), "it takes two weights, or none");
        }
        Op::Switch => {
            inst.want_at(0, INT)?;
            let words = usize::from(inst.shape_at(0)?.width.div_ceil(32));
            let mut cases = inst.skip(2).operands.split_inclusive(|operand| operand.id().is_some());
            require!(
                cases.all(|case| case.words().count() == words && case.len() == words + 1),
                "each case is a literal of {words} words and a label"
            );
        }
        _ => {}
    }
    Ok(())
}
