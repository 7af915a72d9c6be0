//! What a signature cannot say of arithmetic and conversions: matrices, pairs of results, bit counts and pointers.

use super::composites::same_component;
use super::want::{COMPONENT, INT, Lanes, RESULT, UINT, Want, any_width};
use crate::base::Id;
use crate::check::shape::{Form, Kinds};
use crate::check::subject::Subject;
use crate::check::{Verdict, require};
use crate::ir::Type;
use crate::listing::Operand;
use crate::spec::{Glsl, Op};

#[inline]
pub fn check(inst: &Subject) -> Verdict {
    match inst.op {
        Op::Select => {
            let condition = inst.shape_at(0)?;
            let fits = condition.form == Form::Scalar || condition.has_lanes_of(inst.result_shape());
            require!(fits, "the condition must be a scalar, or have as many components as the result");
            Ok(())
        }
        Op::Dot => (0..2).try_for_each(|index| same_component(inst, inst.id(index)?)),
        Op::MatrixTimesScalar => {
            require!(
                matches!(inst.result_shape().form, Form::Matrix | Form::Cooperative),
                "the result must be a matrix"
            );
            inst.want_at(0, RESULT).and_then(|()| inst.want_at(1, COMPONENT))
        }
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct => product(inst),
        Op::Transpose => {
            same_component(inst, inst.id(0)?)?;
            let ([rows, columns], result) =
                (size(inst, inst.type_at(0)?, Layout::Matrix)?, size(inst, inst.result()?, Layout::Matrix)?);
            require!(result == [columns, rows], "the result must have {columns} rows and {rows} columns");
            Ok(())
        }
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => extended(inst),
        Op::Bitcast => bitcast(inst),
        Op::ConvertPtrToU if inst.result_shape().form != Form::Vector => {
            inst.want_result(UINT).and(inst.pointer_at(0).map(drop))
        }
        Op::ConvertUToPtr if inst.result_shape().form != Form::Vector => {
            inst.result_pointer().and(inst.want_at(0, INT))
        }
        Op::PtrCastToGeneric | Op::GenericCastToPtr | Op::GenericCastToPtrExplicit => {
            require!(
                inst.result_pointer()?.pointee == inst.pointer_at(0)?.pointee,
                "both pointers must point to the same type"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

/// How a factor or a product is read as a matrix.
#[derive(Clone, Copy)]
enum Layout {
    Row,
    Column,
    Matrix,
}

/// The rows and columns of `ty`.
fn size(inst: &Subject, ty: Id, layout: Layout) -> Verdict<[u32; 2]> {
    let shape = inst.facts.shape(ty);
    let (lanes, is_vector) = (u32::from(shape.lanes), shape.form == Form::Vector && shape.kind.any_of(Kinds::FLOAT));
    match (layout, inst.module.decode_type(ty)) {
        (Layout::Matrix, Type::Matrix { len, .. }) => Ok([lanes, len]),
        (Layout::Matrix, _) => Err(format!("{} is not a matrix type", inst.name(ty))),
        (Layout::Row, _) if is_vector => Ok([1, lanes]),
        (Layout::Column, _) if is_vector => Ok([lanes, 1]),
        _ => Err(format!("{} is not a vector of floats", inst.name(ty))),
    }
}

fn product(inst: &Subject) -> Verdict {
    use Layout::{Column, Matrix, Row};
    let (left, right, result) = match inst.op {
        Op::VectorTimesMatrix => (Row, Matrix, Row),
        Op::MatrixTimesVector => (Matrix, Column, Column),
        Op::OuterProduct => (Column, Row, Matrix),
        _ => (Matrix, Matrix, Matrix),
    };
    let result = size(inst, inst.result()?, result)?;
    let ([rows, across], [down, columns]) = (size(inst, inst.type_at(0)?, left)?, size(inst, inst.type_at(1)?, right)?);
    require!(across == down, "the left factor has {across} columns, but the right one {down} rows");
    require!(result == [rows, columns], "the result must have {rows} rows and {columns} columns");
    (0..2).try_for_each(|index| same_component(inst, inst.id(index)?))
}

/// The two members of the result.
fn pair(inst: &Subject) -> Verdict<[Id; 2]> {
    match inst.module.decode_type(inst.result()?) {
        Type::Struct { members: &[Operand::Id(first), Operand::Id(second)] } => Ok([first, second]),
        _ => Err("the result must be a struct of two members".into()),
    }
}

fn extended(inst: &Subject) -> Verdict {
    let [low, high] = pair(inst)?;
    require!(low == high, "the two members of the result must have the same type");
    let kinds = if inst.op == Op::SMulExtended { Kinds::INT } else { Kinds::UINT };
    (0..2).try_for_each(|index| inst.expect_type(inst.id(index)?, low, "a member of the result"))?;
    inst.want_at(0, any_width(kinds, Lanes::ScalarOrVector))
}

fn bitcast(inst: &Subject) -> Verdict {
    let (from, to) = (inst.shape_at(0)?, inst.result_shape());
    if from.form == Form::Pointer || to.form == Form::Pointer {
        let are_addresses =
            [from, to].iter().all(|shape| shape.form == Form::Pointer || shape.is_scalar_or_vector(Kinds::INT));
        require!(are_addresses, "a pointer can be cast only to or from a pointer or integers");
        return Ok(());
    }
    const NUMBERS: Want = any_width(Kinds::NUMERIC, Lanes::Elementwise);
    inst.want_result(NUMBERS).and_then(|()| inst.want_at(0, NUMBERS))?;
    require!(
        (from.form == Form::Cooperative) == (to.form == Form::Cooperative),
        "only one side is a cooperative matrix"
    );
    let is_known = from.lanes != 0 && to.lanes != 0;
    require!(
        from.bits() == to.bits() || !is_known,
        "the operand has {} bits, but the result {}",
        from.bits(),
        to.bits()
    );
    Ok(())
}

pub fn glsl(inst: &Subject, op: Glsl) -> Verdict {
    let is_exponent = |ty| {
        let shape = inst.facts.shape(ty);
        shape.kind.any_of(Kinds::INT) && inst.shape_at(0).is_ok_and(|value| shape.has_lanes_of(value))
    };
    match op {
        Glsl::Determinant | Glsl::MatrixInverse => {
            let [rows, columns] = size(inst, inst.type_at(0)?, Layout::Matrix)?;
            require!(rows == columns, "the matrix must be square");
        }
        Glsl::Modf | Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
            let index = usize::from(op == Glsl::Modf);
            // An HLSL compiler interpolates a loaded value, and legalizing replaces it by its pointer.
            let is_loaded = index == 0 && inst.module.op(inst.id(0)?) == Op::Load;
            let pointee = if is_loaded { Some(inst.type_at(0)?) } else { inst.pointer_at(index)?.pointee };
            pointee.map_or(Ok(()), |ty| inst.expect_result(ty, "what the pointer points to"))?;
        }
        Glsl::Frexp => {
            require!(
                inst.pointer_at(1)?.pointee.is_none_or(is_exponent),
                "the pointer must be to an integer for each component"
            );
        }
        Glsl::ModfStruct | Glsl::FrexpStruct => {
            let [first, second] = pair(inst)?;
            inst.expect_type(inst.id(0)?, first, "the first member of the result")?;
            let fits = if op == Glsl::ModfStruct { second == first } else { is_exponent(second) };
            require!(fits, "the second member of the result cannot have the type {}", inst.name(second));
        }
        _ => {}
    }
    Ok(())
}
