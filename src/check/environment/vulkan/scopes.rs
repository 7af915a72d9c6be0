//! The scopes that Vulkan has, and the stages that have each.

use crate::check::environment::common::{scope_of, standalone};
use crate::check::frame::*;
use crate::spec::{Api, EnumKind, ExecutionModel, ImageOperands, MemoryModel, OperandKind, Scope, Stages};

const VULKAN: Environments = Environments::VULKAN;

pub const RULES: &[Rule] = &[
    Rule::each("vulkan.scope", takes_scopes, |inst| each_scope(inst, |scope, kind| allowed(inst, scope, kind)))
        .only(VULKAN),
    Rule::reached("vulkan.scope-stage", takes_scopes, |inst, entry| {
        each_scope(inst, |scope, kind| in_stage(inst, entry, scope, kind))
    })
    .only(VULKAN),
    // Every load and store is looked at for these, so they are apart, and only for the model that has such scopes.
    Rule::each("vulkan.access-scope", takes_access_scopes, |inst| {
        access_scopes(inst).try_for_each(|scope| allowed(inst, scope, ScopeKind::Memory))
    })
    .only(VULKAN)
    .when(|cx| cx.has(Capability::VulkanMemoryModel)),
    Rule::reached("vulkan.access-scope-stage", takes_access_scopes, |inst, entry| {
        access_scopes(inst).try_for_each(|scope| in_stage(inst, entry, scope, ScopeKind::Memory))
    })
    .only(VULKAN)
    .when(|cx| cx.has(Capability::VulkanMemoryModel)),
];

fn takes_scopes(op: Op) -> bool {
    op.takes(OperandKind::IdScope)
}

fn takes_access_scopes(op: Op) -> bool {
    op.takes(OperandKind::Enum(EnumKind::MemoryAccess))
        || matches!(op, Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite)
}

fn is_subgroup_op(op: Op) -> bool {
    op.class() == OpClass::NonUniform || op == Op::GroupNonUniformRotateKHR
}

fn each_scope(inst: &Subject, check: impl Fn(Scope, ScopeKind) -> Verdict) -> Verdict {
    // `spirv-val` lets the older group instructions have any scope.
    if inst.op.class() == OpClass::Group && !is_subgroup_op(inst.op) && !inst.options.pedantic {
        return Ok(());
    }
    inst.scopes().try_for_each(|(id, kind)| scope_of(inst, id).map_or(Ok(()), |scope| check(scope, kind)))
}

/// The scopes at which an access makes a pointer or a texel available or visible.
fn access_scopes(inst: &Subject) -> impl Iterator<Item = Scope> {
    let of_pointers = inst.memory_operands().into_iter().flatten().flat_map(|set| set.scopes).flatten();
    let extras = TexelAccess::of(inst.op).map(|access| access.extras(inst));
    let of_texels = extras.into_iter().flat_map(|(mask, operands)| image_operand_ids(mask, operands));
    let is_scope = |operand: ImageOperands| {
        operand.intersects(ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE)
    };
    let of_texels = of_texels.filter_map(move |(operand, id)| is_scope(operand).then_some(id));
    of_pointers.chain(of_texels).filter_map(|id| scope_of(inst, id))
}

fn allowed(inst: &Subject, scope: Scope, kind: ScopeKind) -> Verdict {
    use Scope::*;
    let (wanted, vuid): (&[Scope], _) = match (kind, inst.op) {
        (ScopeKind::Memory, _) => {
            let has_subgroups = inst.api != Api::Vulkan(1, 0)
                || inst.has_any(&[
                    Capability::SubgroupVoteKHR,
                    Capability::SubgroupBallotKHR,
                    Capability::GroupNonUniform,
                ]);
            require!(
                scope != Subgroup || has_subgroups,
                vuid = standalone!("SubgroupVoteKHR-07951"),
                "in Vulkan 1.0 the scope Subgroup needs the capability SubgroupVoteKHR or SubgroupBallotKHR"
            );
            (&[Device, QueueFamily, Workgroup, ShaderCallKHR, Subgroup, Invocation], standalone!("None-04638"))
        }
        (_, Op::ReadClockKHR) => (&[Subgroup, Device], standalone!("OpReadClockKHR-04652")),
        (_, Op::TypeCooperativeMatrixKHR) => (&[Workgroup, Subgroup], standalone!("Scope-12243")),
        (_, Op::ControlBarrierArriveINTEL | Op::ControlBarrierWaitINTEL) => {
            (&[Workgroup, Subgroup], standalone!("OpControlBarrierArriveEXT-13553"))
        }
        (ScopeKind::Other, _) => return Ok(()),
        (_, op) if is_subgroup_op(op) => (&[Subgroup], standalone!("None-04642")),
        (ScopeKind::Execution, _) => (&[Workgroup, Subgroup], standalone!("None-04636")),
    };
    require!(
        wanted.contains(&scope),
        vuid = vuid,
        "in Vulkan the scope cannot be {scope:?}, but only one of {wanted:?}"
    );
    Ok(())
}

fn in_stage(inst: &Subject, entry: &EntryPoint, scope: Scope, kind: ScopeKind) -> Verdict {
    let (model, with_workgroups) = (entry.model, Stages::WORKGROUPS | Stages::CONTROL);
    let (stages, vuid) = match (kind, scope) {
        (ScopeKind::Execution, Scope::Workgroup)
            if inst.op == Op::ControlBarrier && model != ExecutionModel::CallableKHR =>
        {
            (with_workgroups, standalone!("OpControlBarrier-04682"))
        }
        (ScopeKind::Execution, Scope::Workgroup) => (with_workgroups, standalone!("None-04637")),
        (ScopeKind::Memory, Scope::Workgroup) => {
            require!(
                model != ExecutionModel::TessellationControl || inst.memory_model != Some(MemoryModel::GLSL450),
                vuid = standalone!("ExecutionModel-07320"),
                "in a {model:?} entry point the memory scope Workgroup needs the Vulkan memory model"
            );
            (with_workgroups, standalone!("None-07321"))
        }
        (ScopeKind::Memory, Scope::ShaderCallKHR) => (Stages::RAYS, standalone!("None-04640")),
        _ => return Ok(()),
    };
    require!(
        stages.has(model),
        vuid = vuid,
        "the scope {scope:?} is only for {stages}, but the {model:?} entry point {} reaches it",
        inst.name(entry.function)
    );
    Ok(())
}
