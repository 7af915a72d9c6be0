//! The extended instructions of `GLSL.std.450`.

use crate::check::frame::want::*;
use crate::check::frame::*;
use crate::spec::{ExtSet, Glsl};

pub const RULES: &[Rule] = &[
    Rule::each("glsl.types", Op::is_ext_inst, types).safety(),
    Rule::each("glsl.interpolation", Op::is_ext_inst, interpolation),
];

fn types(inst: &Subject) -> Verdict {
    let Some((_, number)) = inst.module.ext_inst(inst.id).filter(|found| found.0.set == Some(ExtSet::GlslStd450))
    else {
        return Ok(());
    };
    let (Some(op), Some(entry)) = (Glsl::from_word(number), ExtSet::GlslStd450.info().by_number(number)) else {
        fail!("GLSL.std.450 has no instruction {number}");
    };
    let inst = inst.skip(2);
    require!(inst.operands.len() == entry.operands().len(), "it takes {} operands", entry.operands().len());
    inst.fit(of_glsl(op))?;
    glsl(&inst, op)
}

fn interpolation(inst: &Subject) -> Verdict {
    let (cx, id) = (inst.cx, inst.id);
    if let Some(Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset) =
        cx.module.glsl_op(id)
    {
        require!(cx.has(Capability::InterpolationFunction), "it needs the capability InterpolationFunction");
        let is_input = cx.module.storage_class(inst.id_at(2)?) == Some(StorageClass::Input);
        require!(is_input || cx.options.before_hlsl_legalization, "the interpolant must be a pointer to an input");
    }
    Ok(())
}

/// The signature of a `GLSL.std.450` instruction, whose operands start after its number.
fn of_glsl(op: Glsl) -> &'static Signature {
    use Glsl::*;
    const NARROW_FLOATS: Want = number(Kinds::FLOAT, Lanes::ScalarOrVector, Width::AtMost(32));
    const INTS32: Want = number(Kinds::INT, Lanes::ScalarOrVector, Width::Exactly(32));
    const DOUBLE: Want = number(Kinds::FLOAT, Lanes::Scalar, Width::Exactly(64));
    const MATRIX: Want = Want::Declared(Op::TypeMatrix);
    const VEC2: Want = vector32(Kinds::FLOAT, 2);
    const VEC4: Want = vector32(Kinds::FLOAT, 4);
    match op {
        Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Sqrt | InverseSqrt | FMin | FMax | FClamp
        | NMin | NMax | NClamp | FMix | Step | SmoothStep | Fma | Normalize | FaceForward | Reflect => {
            signature!(RESULT, RESULT, RESULT => any_width(Kinds::FLOAT, Lanes::Elementwise))
        }
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh
        | Atan2 | Pow | Exp | Log | Exp2 | Log2 => signature!(RESULT, RESULT => NARROW_FLOATS),
        SAbs | SSign | UMin | SMin | UMax | SMax | UClamp | SClamp | IMix | FindILsb => {
            signature!(INTS_LIKE_RESULT, INTS_LIKE_RESULT, INTS_LIKE_RESULT => INTS)
        }
        FindSMsb | FindUMsb => signature!(INTS_LIKE_RESULT => INTS32),
        Determinant => signature!(MATRIX => Want::ComponentOf(Slot::First)),
        MatrixInverse => signature!(RESULT => MATRIX),
        Modf | Frexp => signature!(RESULT => FLOATS),
        ModfStruct | FrexpStruct => signature!(FLOATS => Want::Declared(Op::TypeStruct)),
        Ldexp => signature!(RESULT, per_lane(Kinds::INT) => FLOATS),
        PackSnorm4x8 | PackUnorm4x8 => signature!(VEC4 => INT32),
        PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => signature!(VEC2 => INT32),
        PackDouble2x32 => signature!(vector32(Kinds::INT, 2) => DOUBLE),
        UnpackSnorm4x8 | UnpackUnorm4x8 => signature!(INT32 => VEC4),
        UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => signature!(INT32 => VEC2),
        UnpackDouble2x32 => signature!(DOUBLE => vector32(Kinds::INT, 2)),
        Length | Distance => signature!(FLOATS, FIRST => Want::ComponentOf(Slot::First)),
        Cross => signature!(RESULT, RESULT => any_width(Kinds::FLOAT, Lanes::Exactly(3))),
        Refract => signature!(RESULT, RESULT, FLOAT => FLOATS),
        InterpolateAtCentroid | InterpolateAtSample => signature!(ANYTHING, INT32 => FLOATS),
        InterpolateAtOffset => signature!(ANYTHING, any_width(Kinds::FLOAT, Lanes::Exactly(2)) => FLOATS),
    }
}

fn glsl(inst: &Subject, op: Glsl) -> Verdict {
    let is_exponent = |ty| {
        let shape = inst.shape(ty);
        shape.kind.any_of(Kinds::INT) && inst.shape_at(0).is_ok_and(|value| shape.has_lanes_of(value))
    };
    match op {
        Glsl::Determinant | Glsl::MatrixInverse => {
            require!(
                inst.module.part_count(inst.type_at(0)?) == Some(inst.shape_at(0)?.lanes.into()),
                "the matrix must be square"
            );
        }
        Glsl::Modf | Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
            let index = usize::from(op == Glsl::Modf);
            // An HLSL compiler interpolates a loaded value, and legalizing replaces it by its pointer.
            let is_loaded = index == 0 && inst.module.op(inst.id_at(0)?) == Op::Load;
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
            let [first, second] = inst.result_pair()?;
            inst.expect_type(inst.id_at(0)?, first, "the first member of the result")?;
            let fits = if op == Glsl::ModfStruct { second == first } else { is_exponent(second) };
            require!(fits, "the second member of the result cannot have the type {}", inst.name(second));
        }
        _ => {}
    }
    Ok(())
}
