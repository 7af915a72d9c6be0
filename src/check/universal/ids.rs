//! Ids are defined before they are used, and by the right kind of instruction. The walk asks these itself.

use super::signatures;
use crate::check::frame::*;

/// Ids are defined once, and functions and blocks are whole: without that there is no module to walk.
pub const WELL_FORMED: Rule = Rule::new("ids.well-formed", Check::Walk).safety();
pub const OPERAND: Rule = Rule::new("ids.operand", Check::Walk).safety();
pub const RESULT_TYPE: Rule = Rule::new("ids.result-type", Check::Walk).safety();
pub const DOMINANCE: Rule = Rule::new("ids.dominance", Check::Walk).safety();

pub const RULES: &[Rule] = &[WELL_FORMED, OPERAND, RESULT_TYPE, DOMINANCE];

/// What the result type of `id` makes of it.
#[inline(always)]
pub fn result(cx: &Context, id: Id) -> Verdict<Fact> {
    let other = Fact { role: Role::Other, ..Fact::default() };
    let Some(ty) = cx.module.result_type(id) else { return Ok(other) };
    let Fact { role, shape, contents, .. } = cx.facts[ty];
    match (role, cx.op_of(ty)) {
        (Role::Type, Op::TypeFunction) => fail!("a function type is not the type of a value"),
        (Role::Type, Op::TypeVoid) => may_be_void(cx.op_of(id)).map(|()| other),
        (Role::Type, _) => Ok(Fact { role: Role::Value, ty: Some(ty), shape, contents, ..other }),
        (Role::Broken, _) => Ok(Fact { role, ..other }),
        (_, op) if op.is_type() => fail!("the result type {} is used before it is defined", cx.name(ty)),
        _ => fail!("the result type {} is not a type", cx.name(ty)),
    }
}

fn may_be_void(op: Op) -> Verdict {
    let is_allowed = op == Op::FunctionCall || op == Op::ImageRead || op.is_ext_inst() || !is_core_code(op);
    require!(is_allowed && !op.is_constant(), "the result cannot be void");
    Ok(())
}

/// The definition of `id` must dominate the block `user`.
#[inline]
pub fn dominance(cx: &Context, flow: &Flow, id: Id, user: Home) -> Verdict {
    let home = cx.facts[id].home;
    if home == GLOBAL {
        return Ok(());
    }
    require!(home >= flow.first, "{} belongs to another function", cx.name(id));
    let (above, below) = (flow.block_at(home), flow.block_at(user));
    require!(
        flow.is_available(above, below),
        "{} is defined in the block {}, which does not dominate its use in {}",
        cx.name(id),
        flow.name(cx, above),
        flow.name(cx, below)
    );
    Ok(())
}

/// Checks an operand that is not a value, or not one yet.
pub fn non_value(cx: &Context, user: Id, operand: Id) -> Verdict {
    let (op, defining) = (cx.op_of(user), cx.op_of(operand));
    let is_allowed = match cx.facts[operand].role {
        Role::Unseen | Role::Forward => {
            let may_be_ahead = defining == Op::Function
                || defining.is_ext_inst()
                || op == Op::ExtInstWithForwardRefsKHR && (defining.is_type() || defining.is_constant());
            let may_look_ahead = is_annotation(cx, user) || !is_core_code(op) && defining == Op::Function;
            require!(may_be_ahead && may_look_ahead, "{} is used before it is defined", cx.name(operand));
            true
        }
        Role::Label => op.is_branch() || op.is_merge() || is_annotation(cx, user),
        _ if op.is_ext_inst() => cx.module.arg(user, 0) == operand || is_annotation(cx, user),
        Role::Function => op == Op::FunctionCall || !is_core_code(op),
        Role::Type => !is_core_code(op) || takes_type(op),
        // Vendors name their own declarations, such as alias scopes, in memory operands.
        _ => !is_core_code(op) || defining.class() == OpClass::Exclude,
    };
    require!(is_allowed, "{} is not a value", cx.name(operand));
    Ok(())
}

/// Whether `id` is an extended instruction that only talks about the module.
pub fn is_annotation(cx: &Context, id: Id) -> bool {
    cx.module.ext_inst(id).is_some_and(|(import, _)| import.is_non_semantic || import.is_debug_info())
}

/// Whether `op` is of the kinds that stand in blocks and whose id operands are, as a rule, all values.
pub fn is_core_code(op: Op) -> bool {
    use OpClass::*;
    match op.class() {
        Arithmetic | Bit | Composite | Conversion | RelationalAndLogical | Derivative | Primitive => {
            op != Op::CooperativeMatrixReduceNV
        }
        Memory => op != Op::CooperativeMatrixLoadTensorNV,
        Image | Atomic | Barrier | Group | NonUniform | ControlFlow | Extension => true,
        _ => {
            matches!(op, Op::Undef | Op::PoisonKHR | Op::Nop | Op::FunctionCall | Op::FunctionParameter)
                || signatures::is_core(op)
        }
    }
}

fn takes_type(op: Op) -> bool {
    op == Op::AbortKHR || op.name().starts_with("OpUntyped")
}
