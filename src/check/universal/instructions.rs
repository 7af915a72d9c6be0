//! The rules for single instructions that depend on the version and the capabilities, or that no pass relies on.

use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::each("type.storage-only", |op| op.section() == Section::Globals && !op.is_type(), storage_only_types),
    Rule::each("operands.values", |op| op.has_type(), values),
];

/// Without the capability for arithmetic, small numbers are only moved, one at a time, and converted.
fn storage_only_types(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    if cx.module.is_debug(inst.id) {
        return Ok(());
    }
    let values = inst.operands.ids().filter(|&id| cx.facts[id].role == Role::Value);
    let used = values.map(|id| cx.module.type_of(id)).find(|&ty| cx.contains(ty, Contents::STORAGE_ONLY));
    let made = inst.ty.filter(|&ty| cx.contains(ty, Contents::STORAGE_ONLY));
    let is_allowed = match inst.op {
        Op::Load | Op::Store => used.or(made).is_none_or(|ty| cx.shape(ty).form != Form::Other),
        Op::CopyObject | Op::FConvert | Op::SConvert | Op::UConvert => true,
        Op::Undef => made.is_none(),
        op if op.is_constant() || op.class() == OpClass::Composite => made.or(used).is_none(),
        _ => used.is_none(),
    };
    require!(
        is_allowed,
        "without the capability Int8, Int16 or Float16, such numbers can only be loaded, stored and converted"
    );
    Ok(())
}

fn values(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    let is_handle =
        || inst.ty.is_some_and(|ty| matches!(cx.module.op(ty), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage));
    let may_choose_handles = cx.has(Capability::BindlessTextureNV) || cx.options.before_hlsl_legalization;
    match inst.op {
        Op::Select | Op::Phi if is_handle() => {
            require!(may_choose_handles || !cx.is_shader(), "it cannot choose between images or samplers");
        }
        Op::Select if cx.version < Version::V1_4 && inst.result_shape().form != Form::Pointer => {
            let is_per_lane = inst.shape_at(0)?.has_lanes_of(inst.result_shape());
            require!(is_per_lane, "choosing a whole composite by one condition needs SPIR-V 1.4");
        }
        Op::CopyLogical => {
            require!(inst.type_at(0)? != inst.result()?, "the two types must differ");
        }
        Op::CompositeConstruct if inst.result_shape().form == Form::Vector => {
            require!(
                inst.operands.len() > 1 || cx.has(Capability::LongVectorEXT),
                "a vector is built from at least two parts"
            );
        }
        Op::ConstantNull => {
            let ty = inst.result()?;
            let is_physical =
                inst.as_pointer(ty).is_some_and(|pointer| pointer.class == StorageClass::PhysicalStorageBuffer);
            let has_none = is_physical || cx.contains(ty, Contents::OPAQUE) || cx.contains(ty, Contents::RUNTIME_ARRAY);
            require!(!has_none, "{} has no null value", cx.name(ty));
        }
        Op::ConstantSizeOfEXT => {
            let is_descriptor = matches!(cx.module.op(inst.id_at(0)?), Op::TypeBufferEXT | Op::TypeTensorARM)
                || cx.contains(inst.id_at(0)?, Contents::OPAQUE);
            require!(is_descriptor, "the operand must be the type of a descriptor");
        }
        Op::SpecConstantOp => spec_operation(cx, inst, cx.has(Capability::Kernel))?,
        Op::CooperativeMatrixLengthKHR => {
            require!(
                cx.module.op(inst.id_at(0)?) == Op::TypeCooperativeMatrixKHR,
                "the operand must be a cooperative matrix type"
            );
        }
        op if op.class() == OpClass::Derivative => {
            require!(
                inst.result_shape().width == 32 || cx.has_extension("SPV_AMD_gpu_shader_half_float"),
                "the floats must be 32 bits wide"
            );
        }
        op if op.class() == OpClass::Arithmetic && inst.result_shape().is_scalar_or_vector(Kinds::ENCODED) => {
            require!(op == Op::Dot, "floats with an encoding have no arithmetic");
        }
        _ => {}
    }
    Ok(())
}

fn spec_operation(cx: &Context, inst: &Subject, is_kernel: bool) -> Verdict {
    use Op::*;
    match Op::from_word(inst.word_at(0)?) {
        Some(
            op @ (ConvertFToS | ConvertSToF | ConvertFToU | ConvertUToF | Bitcast | FNegate | FAdd | FSub | FMul | FDiv
            | FRem | FMod),
        )
        | Some(op @ (ConvertPtrToU | ConvertUToPtr | GenericCastToPtr | PtrCastToGeneric))
        | Some(op @ (AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain)) => {
            require!(is_kernel, "{} needs the capability Kernel here", op.name());
        }
        Some(UConvert) => {
            let is_allowed = cx.version >= Version::V1_4 || is_kernel || cx.has_extension("SPV_AMD_gpu_shader_int16");
            require!(is_allowed, "OpUConvert needs SPIR-V 1.4 here");
        }
        _ => {}
    }
    Ok(())
}
