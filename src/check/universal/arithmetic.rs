//! What a signature cannot say of arithmetic and conversions: matrices, pairs of results, bit counts and pointers.

use super::composites::same_component;
use crate::check::frame::want::{COMPONENT, INT, Lanes, RESULT, UINT, Want, any_width};
use crate::check::frame::*;

pub const RULES: &[Rule] = &[Rule::each("arithmetic.types", is_arithmetic, check).safety()];

fn is_arithmetic(op: Op) -> bool {
    matches!(op.class(), OpClass::Arithmetic | OpClass::Conversion) || matches!(op, Op::Select | Op::Transpose)
}

pub fn check(inst: &Subject) -> Verdict {
    match inst.op {
        Op::Select => {
            let condition = inst.shape_at(0)?;
            let fits = condition.form == Form::Scalar || condition.has_lanes_of(inst.result_shape());
            require!(fits, "the condition must be a scalar, or have as many components as the result");
            Ok(())
        }
        Op::Dot => (0..2).try_for_each(|index| same_component(inst, inst.id_at(index)?)),
        Op::MatrixTimesScalar => {
            require!(
                matches!(inst.result_shape().form, Form::Matrix | Form::Cooperative),
                "the result must be a matrix"
            );
            inst.want_at(0, RESULT).and_then(|()| inst.want_at(1, COMPONENT))
        }
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct => product(inst),
        Op::Transpose => {
            same_component(inst, inst.id_at(0)?)?;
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
    let shape = inst.shape(ty);
    let (lanes, is_vector) = (u32::from(shape.lanes), shape.form == Form::Vector && shape.kind.any_of(Kinds::FLOAT));
    match (layout, inst.module.decode_type(ty)) {
        (Layout::Matrix, Type::Matrix { len, .. }) => Ok([lanes, len]),
        (Layout::Matrix, _) => fail!("{} is not a matrix type", inst.name(ty)),
        (Layout::Row, _) if is_vector => Ok([1, lanes]),
        (Layout::Column, _) if is_vector => Ok([lanes, 1]),
        _ => fail!("{} is not a vector of floats", inst.name(ty)),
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
    (0..2).try_for_each(|index| same_component(inst, inst.id_at(index)?))
}

fn extended(inst: &Subject) -> Verdict {
    let [low, high] = inst.result_pair()?;
    require!(low == high, "the two members of the result must have the same type");
    let kinds = if inst.op == Op::SMulExtended { Kinds::INT } else { Kinds::UINT };
    (0..2).try_for_each(|index| inst.expect_type(inst.id_at(index)?, low, "a member of the result"))?;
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
