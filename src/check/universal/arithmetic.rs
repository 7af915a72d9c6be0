//! What a signature cannot say of arithmetic and conversions: matrices, pairs of results, bit counts and pointers.

use super::composites::same_component;
use crate::check::frame::want::{COMPONENT, INT, Lanes, RESULT, UINT, Want, any_width};
use crate::check::frame::*;
use crate::spec::AddressingModel;

pub const RULES: &[Rule] = &[
    Rule::each("arithmetic.types", has_more_than_signature, check).safety(),
    Rule::each("arithmetic.select", ops!(Select), whole_select).when(|cx| cx.version < Version::V1_4),
    Rule::each("arithmetic.choice", ops!(Select), choice),
    Rule::each("arithmetic.choice-of-handles", ops!(Select | Phi | SpecConstantOp), choice_of_handles)
        .when(|cx| !cx.has(Capability::BindlessTextureNV) && !cx.options.before_hlsl_legalization),
    Rule::each(
        "arithmetic.integer-dot",
        ops!(SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat),
        integer_dot,
    ),
    Rule::each("arithmetic.mixed-dot", ops!(FDot2MixAcc32VALVE | FDot2MixAcc16VALVE | FDot4MixAcc32VALVE), mixed_dot),
    Rule::each("arithmetic.derivative", |op| op.class() == OpClass::Derivative, derivative),
    Rule::each("conversion.bits", ops!(Bitcast | BitcastExtractEXT), bits),
    Rule::each("conversion.pointer-cast", ops!(Bitcast), pointer_cast).pedantic(),
    Rule::each("conversion.component", ops!(FConvert | UConvert | SConvert), other_component),
    Rule::each("conversion.vector-kind", is_per_component, one_kind_of_vector)
        .when(|cx| cx.has_any(&[Capability::CooperativeVectorNV, Capability::LongVectorEXT])),
    Rule::each("conversion.address", ops!(ConvertPtrToU | ConvertUToPtr), address),
    Rule::each(
        "conversion.generic",
        ops!(PtrCastToGeneric | GenericCastToPtr | GenericCastToPtrExplicit),
        generic_cast,
    ),
];

fn has_more_than_signature(op: Op) -> bool {
    use Op::*;
    matches!(op, Select | Dot | Transpose | OuterProduct | IAddCarry | ISubBorrow | UMulExtended | SMulExtended)
        || matches!(op, MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix)
        || matches!(op, Bitcast | ConvertPtrToU | ConvertUToPtr)
        || matches!(op, PtrCastToGeneric | GenericCastToPtr | GenericCastToPtrExplicit)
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
            let pointees = inst.result_pointer()?.pointee.zip(inst.pointer_at(0)?.pointee);
            require!(pointees.is_none_or(|(to, from)| to == from), "both pointers must point to the same type");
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

fn whole_select(inst: &Subject) -> Verdict {
    let result = inst.result_shape();
    let is_handle = inst.contains(inst.result()?, Contents::OPAQUE) && inst.op_of(inst.result()?) != Op::TypeStruct;
    let is_per_lane = result.form == Form::Pointer || is_handle || inst.shape_at(0)?.has_lanes_of(result);
    require!(is_per_lane, "choosing a whole composite by one condition needs SPIR-V 1.4");
    Ok(())
}

fn choice(inst: &Subject) -> Verdict {
    let ty = inst.result()?;
    let can_be_chosen = match inst.result_shape().form {
        Form::Cooperative => false,
        Form::Other => {
            let is_aggregate_or_handle: fn(Op) -> bool =
                ops!(TypeArray | TypeStruct | TypeImage | TypeSampler | TypeSampledImage);
            is_aggregate_or_handle(inst.op_of(ty)) || inst.options.before_hlsl_legalization
        }
        _ => true,
    };
    require!(can_be_chosen, "it cannot choose between values of the type {}", inst.name(ty));
    Ok(())
}

fn choice_of_handles(inst: &Subject) -> Verdict {
    let op = inst.op_of(inst.result()?);
    let is_handle = matches!(op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage);
    let is_for_kernel = !inst.is_shader() && inst.op == Op::Phi && op != Op::TypeSampledImage;
    require!(!is_handle || is_for_kernel, "it cannot choose between images or samplers");
    Ok(())
}

fn integer_dot(inst: &Subject) -> Verdict {
    use Capability::{DotProductInput4x8Bit, DotProductInput4x8BitPacked, DotProductInputAll};
    let (left, right) = (inst.shape_at(0)?, inst.shape_at(1)?);
    if left.form == Form::Scalar {
        require!(left.width == 32, "a packed vector is 32 bits wide");
        require!(inst.operands.words().next().is_some(), "packed vectors need their format");
        require!(
            inst.has(DotProductInput4x8BitPacked),
            "packed vectors need the capability DotProductInput4x8BitPacked"
        );
        return Ok(());
    }
    let needed = if (left.lanes, left.width) == (4, 8) { DotProductInput4x8Bit } else { DotProductInputAll };
    require!(inst.has_any(&[needed, DotProductInputAll]), "such vectors need the capability {needed:?}");
    require!(inst.result_shape().width >= left.width, "the result must be at least as wide as the components");
    let is_signed = matches!(inst.op, Op::SDot | Op::SDotAccSat);
    require!(is_signed || right.kind == Kinds::UINT, "the second vector must have unsigned components");
    Ok(())
}

fn mixed_dot(inst: &Subject) -> Verdict {
    let needed = match inst.op {
        Op::FDot4MixAcc32VALVE => return Ok(()),
        _ if inst.contains(inst.id_at(0)?, Contents::BFLOAT16) => Capability::DotProductBFloat16AccVALVE,
        Op::FDot2MixAcc32VALVE => Capability::DotProductFloat16AccFloat32VALVE,
        _ => Capability::DotProductFloat16AccFloat16VALVE,
    };
    require!(inst.has(needed), "such vectors need the capability {needed:?}");
    Ok(())
}

fn derivative(inst: &Subject) -> Verdict {
    let width = inst.result_shape().width;
    require!(
        width == 32 || width == 16 && inst.has_extension("SPV_AMD_gpu_shader_half_float"),
        "the floats must be 32 bits wide"
    );
    Ok(())
}

fn bits(inst: &Subject) -> Verdict {
    let (from, to) = (inst.shape_at(0)?, inst.result_shape());
    if inst.op == Op::BitcastExtractEXT {
        require!(from.width > to.width, "the base must be wider than the result");
    } else if let Some(vector) = [from, to].into_iter().find(|shape| shape.form == Form::Vector)
        && [from.form, to.form].contains(&Form::Pointer)
    {
        let is_available = inst.version >= Version::V1_5 || inst.has_extension("SPV_KHR_physical_storage_buffer");
        require!(is_available, "a cast between a pointer and a vector needs SPIR-V 1.5");
        require!(vector.width == 32, "a vector that holds an address has 32-bit components");
    }
    Ok(())
}

fn address(inst: &Subject) -> Verdict {
    let (mut pointer, mut integer) = (inst.type_at(0)?, inst.result()?);
    if inst.op == Op::ConvertUToPtr {
        (pointer, integer) = (integer, pointer);
    }
    if [pointer, integer].iter().any(|&ty| inst.shape(ty).form == Form::Vector) {
        require!(
            inst.shape(pointer).has_lanes_of(inst.shape(integer)),
            "the operand and the result must have as many components"
        );
        let kinds = if inst.op == Op::ConvertUToPtr { Kinds::INT } else { Kinds::UINT };
        require!(inst.shape(integer).kind.any_of(kinds), "{} must be made of {kinds}s", inst.name(integer));
    }
    let Some(class) = inst.as_pointer(inst.component(pointer)).map(|pointer| pointer.class) else {
        fail!("{} is not made of pointers", inst.name(pointer));
    };
    let has_address = !inst.is_logical()
        || class == StorageClass::PhysicalStorageBuffer && inst.addressing != Some(AddressingModel::Logical);
    require!(has_address, "a logical pointer has no address");
    Ok(())
}

fn generic_cast(inst: &Subject) -> Verdict {
    let (from, to) = (inst.pointer_at(0)?, inst.result_pointer()?);
    require!(from.pointee.is_some() == to.pointee.is_some(), "both pointers are typed, or neither");
    require!(
        inst.word_at(1).ok().is_none_or(|class| class == to.class.word()),
        "the result must have the storage class that it names"
    );
    Ok(())
}

fn pointer_cast(inst: &Subject) -> Verdict {
    let classes = inst.module.storage_class(inst.id_at(0)?).zip(inst.module.storage_class(inst.id));
    require!(classes.is_none_or(|(from, to)| from == to), "both pointers must have the same storage class");
    Ok(())
}

/// The signature lets floats with an encoding, and the components of cooperative matrices, keep their width.
fn other_component(inst: &Subject) -> Verdict {
    let is_other_encoding =
        inst.op == Op::FConvert && inst.component(inst.type_at(0)?) != inst.component(inst.result()?);
    require!(
        is_other_encoding || inst.shape_at(0)?.width != inst.result_shape().width,
        "the component types must differ"
    );
    Ok(())
}

fn is_per_component(op: Op) -> bool {
    op.class() == OpClass::Conversion || matches!(op, Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::SDiv)
}

fn one_kind_of_vector(inst: &Subject) -> Verdict {
    let is_exempt = inst.op == Op::Bitcast && inst.has(Capability::LongVectorEXT);
    let is_by_id = |id| inst.shape(id).form == Form::Vector && inst.contains(id, Contents::ID_VECTOR);
    require!(
        is_exempt || inst.operands.ids().all(|id| is_by_id(id) == is_by_id(inst.id)),
        "the operands and the result are all of an OpTypeVectorIdEXT, or none is"
    );
    Ok(())
}
