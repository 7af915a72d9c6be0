//! The extended instructions of `GLSL.std.450`.

use super::Extended;
use crate::check::frame::want::*;
use crate::check::frame::*;
use crate::spec::{ExtSet, Glsl};

pub const RULES: &[Rule] =
    &[Rule::each("glsl.types", Op::is_ext_inst, types).safety(), Rule::each("glsl.limits", Op::is_ext_inst, limits)];

fn types(inst: &Subject) -> Verdict {
    let Some(found) = Extended::of_set(inst, ExtSet::GlslStd450) else { return Ok(()) };
    found.check_count()?;
    let Some(op) = Glsl::from_word(found.number) else { return Ok(()) };
    found.inst.fit(signature_of(op))?;
    irregular(&found.inst, op)
}

/// What the set forbids, though it would have a meaning.
fn limits(inst: &Subject) -> Verdict {
    use Glsl::*;
    let (Some(op), inst) = (inst.module.glsl_op(inst.id), inst.skip(2)) else { return Ok(()) };
    let is_32_bits =
        |shape: Shape| shape.width == 32 || shape.width == 16 && inst.has_extension("SPV_AMD_gpu_shader_int16");
    match op {
        IMix => fail!("the instruction is reserved"),
        InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
            require!(inst.has(Capability::InterpolationFunction), "it needs the capability InterpolationFunction");
            let is_input = inst.module.storage_class(inst.id_at(0)?) == Some(StorageClass::Input);
            require!(
                is_input || inst.options.before_hlsl_legalization,
                "the interpolant must be a pointer to an input"
            );
            let allows_halves = inst.has_extension("SPV_AMD_gpu_shader_half_float");
            let has_width = |shape: Shape| shape.width == 32 || shape.width == 16 && allows_halves;
            require!(has_width(inst.result_shape()), "the interpolant must be 32 bits wide");
            require!(op != InterpolateAtOffset || has_width(inst.shape_at(1)?), "the offset must be 32 bits wide");
        }
        Frexp => {
            let exponent = inst.pointer_at(1)?.pointee;
            require!(exponent.is_none_or(|ty| is_32_bits(inst.shape(ty))), "the exponent must be 32 bits wide");
        }
        FrexpStruct => require!(is_32_bits(inst.shape(inst.result_pair()?[1])), "the exponent must be 32 bits wide"),
        _ => {}
    }
    let is_encoded = |id| inst.shape(id).kind == Kinds::ENCODED;
    require!(!inst.module.mentions(inst.id).any(is_encoded), "the set has no instructions for floats with an encoding");
    require!(inst.result_shape().form != Form::Cooperative, "the set has no instructions for cooperative matrices");
    Ok(())
}

/// The signature of a `GLSL.std.450` instruction, whose operands start after its number.
fn signature_of(op: Glsl) -> &'static Signature {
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

/// What a signature cannot say.
fn irregular(inst: &Subject, op: Glsl) -> Verdict {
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
