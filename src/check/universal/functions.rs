//! Functions, calls, and the ends of blocks.

use crate::check::frame::*;
use crate::ir::views::{Call, FunctionHeader, ReturnValue};

pub const RULES: &[Rule] = &[
    Rule::each("function.type", ops!(Function), function).safety(),
    Rule::each("function.call", ops!(FunctionCall), call).safety(),
    Rule::each("function.return", Op::is_return, returned).safety(),
];

fn function(inst: &Subject) -> Verdict {
    let Some(function) = inst.function_of(inst.id) else { return Ok(()) };
    let FunctionHeader { signature: ty, .. } = inst.view()?;
    let (Role::Type, Type::Function { result, params }) = (inst.facts[ty].role, inst.module.decode_type(ty)) else {
        fail!("{} is not a function type", inst.name(ty));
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
    let Call { callee } = inst.view()?;
    require!(inst.facts[callee].role == Role::Function, "{} is not a function", inst.name(callee));
    inst.expect_result(inst.module.type_of(callee), "that of the function")?;
    let FunctionHeader { signature, .. } = inst.subject(callee).view()?;
    let Type::Function { params, .. } = inst.module.decode_type(signature) else { return Ok(()) };
    let arguments = inst.module.rest::<Call>(inst.id);
    require!(
        params.len() == arguments.len(),
        "{} takes {} arguments, not {}",
        inst.name(callee),
        params.len(),
        arguments.len()
    );
    for (argument, param) in arguments.ids().zip(params.ids()) {
        if !(inst.options.before_hlsl_legalization && point_alike(inst, inst.type_of(argument)?, param)) {
            inst.expect_type(argument, param, "the parameter")?;
        }
    }
    Ok(())
}

/// An HLSL compiler passes pointers whatever their storage class and layout, and relies on inlining.
fn point_alike(inst: &Subject, left: Id, right: Id) -> bool {
    let pointee = |ty| inst.as_pointer(ty)?.pointee;
    pointee(left).zip(pointee(right)).is_some_and(|(left, right)| inst.match_logically(left, right))
}

fn returned(inst: &Subject) -> Verdict {
    let Some(function) = inst.function_of(inst.id).filter(|function| inst.is_sound(function.id)) else { return Ok(()) };
    let returned = inst.module.type_of(function.id);
    if inst.op == Op::ReturnValue {
        return inst.expect_type(inst.view::<ReturnValue>()?.value, returned, "the function's result");
    }
    require!(inst.op_of(returned) == Op::TypeVoid, "the function must return a {}", inst.name(returned));
    Ok(())
}
