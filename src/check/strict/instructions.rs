//! The rules for single instructions that depend on the version and the capabilities, or that no pass relies on.

use rustc_hash::FxHashSet;

use super::types::Contents;
use super::{Outcome, Strict, images, memory, pointers, synchronization};
use crate::base::Id;
use crate::check::facts::Role;
use crate::check::shape::{Form, Kinds};
use crate::check::subject::Subject;
use crate::check::{Verdict, require};
use crate::listing::Operands;
use crate::spec::{Capability, Glsl, LoopControl, Op, OpClass, StorageClass, Version};

pub fn check(cx: &Strict) -> Outcome {
    cx.each(cx.globals_and_code().filter(|&id| !cx.module.op(id).is_type() && !cx.module.is_debug(id)), |id, inst| {
        storage_only_types(cx, inst)?;
        pointers::check(cx, inst)?;
        memory::check(cx, id, inst)?;
        images::check(cx, id, inst)?;
        synchronization::check(cx, inst)?;
        control_flow(cx, id, inst)?;
        values(cx, id, inst)
    })
}

/// Without the capability for arithmetic, small numbers are only moved, one at a time, and converted.
fn storage_only_types(cx: &Strict, inst: &Subject) -> Verdict {
    let values = inst.operands.ids().filter(|&id| cx.facts.of[id].role == Role::Value);
    let used = values.map(|id| cx.module.type_of(id)).find(|&ty| cx.contains(ty, Contents::STORAGE_ONLY));
    let made = inst.ty.filter(|&ty| cx.contains(ty, Contents::STORAGE_ONLY));
    let is_allowed = match inst.op {
        Op::Load | Op::Store => used.or(made).is_none_or(|ty| cx.facts.shape(ty).form != Form::Other),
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

fn control_flow(cx: &Strict, id: Id, inst: &Subject) -> Verdict {
    match inst.op {
        Op::BranchConditional if cx.features.version >= Version::V1_6 => {
            require!(inst.id(1)? != inst.id(2)?, "from SPIR-V 1.6 on, the two targets must differ");
        }
        Op::Switch => {
            let mut literals = FxHashSet::default();
            for (literal, _) in cx.module.cases(id) {
                require!(literals.insert(literal), "it has the case {literal} twice");
            }
        }
        Op::LoopMerge => {
            let control = LoopControl(inst.word(2)?);
            let unrolls =
                control.intersects(LoopControl::UNROLL | LoopControl::PEEL_COUNT | LoopControl::PARTIAL_COUNT);
            require!(
                !unrolls || !control.intersects(LoopControl::DONT_UNROLL),
                "DontUnroll excludes the controls that unroll"
            );
        }
        _ => {}
    }
    Ok(())
}

fn values(cx: &Strict, id: Id, inst: &Subject) -> Verdict {
    let is_handle =
        || inst.ty.is_some_and(|ty| matches!(cx.module.op(ty), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage));
    let may_choose_handles = cx.has(Capability::BindlessTextureNV) || cx.facts.options.before_hlsl_legalization;
    match inst.op {
        Op::Select | Op::Phi if is_handle() => {
            require!(may_choose_handles || !cx.is_shader, "it cannot choose between images or samplers");
        }
        Op::Select if cx.features.version < Version::V1_4 && inst.result_shape().form != Form::Pointer => {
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
            let is_descriptor = matches!(cx.module.op(inst.id(0)?), Op::TypeBufferEXT | Op::TypeTensorARM)
                || cx.contains(inst.id(0)?, Contents::OPAQUE);
            require!(is_descriptor, "the operand must be the type of a descriptor");
        }
        Op::SpecConstantOp => spec_operation(cx, inst, cx.has(Capability::Kernel))?,
        Op::CooperativeMatrixLengthKHR => {
            require!(
                cx.module.op(inst.id(0)?) == Op::TypeCooperativeMatrixKHR,
                "the operand must be a cooperative matrix type"
            );
        }
        op if op.class() == OpClass::Derivative => {
            require!(
                inst.result_shape().width == 32 || cx.features.has_extension("SPV_AMD_gpu_shader_half_float"),
                "the floats must be 32 bits wide"
            );
        }
        op if op.class() == OpClass::Arithmetic && inst.result_shape().is_scalar_or_vector(Kinds::ENCODED) => {
            require!(op == Op::Dot, "floats with an encoding have no arithmetic");
        }
        _ => {}
    }
    if let Some(Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset) =
        cx.module.glsl_op(id)
    {
        require!(cx.has(Capability::InterpolationFunction), "it needs the capability InterpolationFunction");
        let is_input = cx.module.storage_class(inst.id(2)?) == Some(StorageClass::Input);
        require!(
            is_input || cx.facts.options.before_hlsl_legalization,
            "the interpolant must be a pointer to an input"
        );
    }
    Ok(())
}

fn spec_operation(cx: &Strict, inst: &Subject, is_kernel: bool) -> Verdict {
    use Op::*;
    match Op::from_word(inst.word(0)?) {
        Some(
            op @ (ConvertFToS | ConvertSToF | ConvertFToU | ConvertUToF | Bitcast | FNegate | FAdd | FSub | FMul | FDiv
            | FRem | FMod),
        )
        | Some(op @ (ConvertPtrToU | ConvertUToPtr | GenericCastToPtr | PtrCastToGeneric))
        | Some(op @ (AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain)) => {
            require!(is_kernel, "{} needs the capability Kernel here", op.name());
        }
        Some(UConvert) => {
            let is_allowed = cx.features.version >= Version::V1_4
                || is_kernel
                || cx.features.has_extension("SPV_AMD_gpu_shader_int16");
            require!(is_allowed, "OpUConvert needs SPIR-V 1.4 here");
        }
        _ => {}
    }
    Ok(())
}
