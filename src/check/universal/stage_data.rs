//! The constants and payloads that rays, meshes, streams and aborts are given.

use crate::check::frame::want::{INT, Want};
use crate::check::frame::*;
use crate::spec::{Constraint, ExecutionMode, RayFlags};

pub const RULES: &[Rule] = &[
    Rule::each("ray.flags", |op| op.constrained(Constraint::RayFlags).is_some(), ray_flags),
    Rule::each("ray.consistent-flags", |op| op.constrained(Constraint::RayFlags).is_some(), consistent_flags)
        .only(Environments::VULKAN)
        .pedantic(),
    Rule::each("ray.hint", has_optional_hint, hint),
    Rule::each("ray.object", |op| op.name().starts_with("OpHitObject") || op.name().starts_with("OpRayQuery"), object),
    Rule::each("mesh.payload", ops!(EmitMeshTasksEXT), task_payload),
    Rule::reached("mesh.counts", ops!(SetMeshOutputsEXT), mesh_counts),
    Rule::each("stream.constant", ops!(EmitStreamVertex | EndStreamPrimitive), |inst| {
        inst.want_at(0, Want::Constant(&INT))
    }),
    Rule::each("abort.message", ops!(AbortKHR), message),
];

/// The value of the operand that has `constraint`, if that is known.
fn known(inst: &Subject, constraint: Constraint) -> Option<u32> {
    inst.known(inst.id_at(inst.op.constrained(constraint)?).ok()?)
}

fn ray_flags(inst: &Subject) -> Verdict {
    let Some(flags) = known(inst, Constraint::RayFlags).map(RayFlags) else { return Ok(()) };
    require!(
        !flags.intersects(RayFlags::FORCE_OPACITY_MICROMAP2_STATE_EXT)
            || inst.has(Capability::RayTracingOpacityMicromapEXT),
        "the flag ForceOpacityMicromap2StateKHR needs the capability RayTracingOpacityMicromapKHR"
    );
    Ok(())
}

fn consistent_flags(inst: &Subject) -> Verdict {
    let flags = known(inst, Constraint::RayFlags).map(RayFlags);
    require!(flags.is_none_or(RayFlags::is_consistent), "the ray flags contradict each other");
    Ok(())
}

fn has_optional_hint(op: Op) -> bool {
    use Op::*;
    matches!(op, ReorderThreadWithHitObjectNV | ReorderThreadWithHitObjectEXT | HitObjectReorderExecuteShaderEXT)
        || matches!(op, HitObjectTraceReorderExecuteEXT | HitObjectTraceMotionReorderExecuteEXT)
}

fn hint(inst: &Subject) -> Verdict {
    require!(inst.operands.len() + 1 != inst.op.info().operands().len(), "a hint needs its number of bits");
    Ok(())
}

/// A ray query or a hit object is never a value, and never chosen between.
fn object(inst: &Subject) -> Verdict {
    let id = inst.id_at(0)?;
    let op = inst.op_of(id);
    require!(
        matches!(op, Op::Variable | Op::FunctionParameter | Op::AccessChain) || inst.shape(id).form != Form::Pointer,
        "{} must be a variable, a parameter or an access chain",
        inst.name(id)
    );
    Ok(())
}

fn task_payload(inst: &Subject) -> Verdict {
    inst.want_from(3, Want::Variable(&[StorageClass::TaskPayloadWorkgroupEXT]))
}

fn mesh_counts(inst: &Subject, entry: &EntryPoint) -> Verdict {
    let bounds = [
        (Constraint::MeshVertexCount, ExecutionMode::OutputVertices, "VUID-StandaloneSpirv-MeshEXT-07332"),
        (Constraint::MeshPrimitiveCount, ExecutionMode::OutputPrimitivesEXT, "VUID-StandaloneSpirv-MeshEXT-07333"),
    ];
    for (constraint, mode, vuid) in bounds {
        let most = entry.modes.iter().find(|set| set.0 == mode).and_then(|set| inst.subject(set.1).word_at(2).ok());
        if let Some((count, most)) = known(inst, constraint).zip(most) {
            require!(count <= most, vuid = vuid, "{count} is more than the {most} that {mode:?} allows");
        }
    }
    Ok(())
}

fn message(inst: &Subject) -> Verdict {
    let (declared, found) = (inst.type_operand(0)?, inst.type_at(1)?);
    require!(
        !inst.contains(declared, Contents::OPAQUE | Contents::LOGICAL_POINTER),
        "{} has no bits to be sent",
        inst.name(declared)
    );
    require!(
        inst.match_logically(declared, found),
        "{} and {} do not match logically",
        inst.name(declared),
        inst.name(found)
    );
    Ok(())
}
