//! Holds each decoration to the targets that its row in `spec` lists.

use super::{Applied, applies_decorations, each_applied};
use crate::check::environment::common::element_of;
use crate::check::frame::*;
use crate::spec::{BuiltIn, ExtSet, OpenClOp, Target};

pub const RULES: &[Rule] =
    &[Rule::each("decoration.target", applies_decorations, |inst| each_applied(inst, |applied| check(inst, applied)))];

fn check(cx: &Context, applied: Applied) -> Verdict {
    let (kind, placement) = (applied.kind, applied.kind.placement());
    if applied.is_from_group && !cx.options.pedantic && !is_checked_in_groups(applied) {
        return Ok(());
    }
    if applied.member.is_some() {
        require!(placement.on_member, "{kind:?} cannot be applied to a member");
    } else if kind == Decoration::BuiltIn && applied.word() == BuiltIn::WorkgroupSize.word() && cx.is_shader() {
        require!(cx.is_constant(applied.target), "WorkgroupSize can be applied only to a constant");
    } else {
        require!(
            is_among(cx, applied.target, placement.target),
            "{kind:?} can be applied only to {}, not to {}",
            describe(cx, placement.target),
            cx.name(applied.target)
        );
    }
    Ok(())
}

/// `spirv-val` lets the other decorations of a group pass wherever they land, and modules rely on it.
fn is_checked_in_groups(applied: Applied) -> bool {
    use Decoration::*;
    let is_about_values = matches!(applied.kind, Uniform | UniformId | NoSignedWrap | NoUnsignedWrap | FPRoundingMode);
    applied.member.is_none()
        && (is_about_values || matches!(applied.kind, Block | BufferBlock | Location | Component | RelaxedPrecision))
}

fn is_among(cx: &Context, id: Id, targets: Target) -> bool {
    use Op::*;
    let op = cx.op_of(id);
    match targets {
        Target::Anything => true,
        Target::Nothing => false,
        Target::NoType => !op.is_type(),
        Target::Value => cx.facts[id].role == Role::Value,
        Target::SpecConstant => matches!(op, SpecConstant | SpecConstantTrue | SpecConstantFalse | SpecConstantDataKHR),
        Target::Struct => op == TypeStruct,
        Target::Array => matches!(op, TypeArray | TypeRuntimeArray),
        Target::ArrayOrPointer => matches!(op, TypeArray | TypeRuntimeArray | TypePointer | TypeUntypedPointerKHR),
        Target::ByteArray => {
            element_of(cx, id).is_some_and(|ty| matches!(cx.module.decode_type(ty), Type::Int { width: 8, .. }))
        }
        Target::Variable => op.is_variable(),
        Target::MemoryObject => {
            let declares = op.is_variable() || matches!(op, FunctionParameter | RawAccessChainNV | BufferPointerEXT);
            declares && cx.shape(id).form == Form::Pointer
        }
        Target::WrappingArithmetic => matches!(op, IAdd | ISub | IMul | ShiftLeftLogical | SNegate) || op.is_ext_inst(),
        Target::Rounding => can_round(cx, id),
    }
}

fn can_round(cx: &Context, id: Id) -> bool {
    match cx.op_of(id) {
        Op::FConvert => true,
        Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF => cx.has(Capability::Kernel),
        op => (op == Op::FDiv || is_square_root(cx, id)) && cx.has(Capability::RoundedDivideSqrtINTEL),
    }
}

fn is_square_root(cx: &Context, id: Id) -> bool {
    cx.module
        .ext_inst(id)
        .is_some_and(|(import, number)| import.set == Some(ExtSet::OpenclStd100) && number == OpenClOp::sqrt.word())
}

fn describe(cx: &Context, targets: Target) -> &'static str {
    match targets {
        Target::Anything => "anything",
        Target::Nothing => "a member of a struct",
        Target::NoType => "what is not a type",
        Target::Value => "a value",
        Target::SpecConstant => "a scalar specialization constant",
        Target::Struct => "a struct type",
        Target::Array => "an array type",
        Target::ArrayOrPointer => "an array or pointer type",
        Target::ByteArray => "an array type of 8-bit integers",
        Target::Variable => "a variable",
        Target::MemoryObject => "a variable or a pointer parameter",
        Target::WrappingArithmetic => "integer arithmetic",
        Target::Rounding if cx.has(Capability::Kernel) => "a conversion of floats",
        Target::Rounding => "an OpFConvert",
    }
}
