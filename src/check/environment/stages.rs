//! What the code that an entry point reaches may do, and which variables it may use.

use super::common::standalone;
use super::entry_points::has_mesh_shaders;
use super::modes::INTERLOCKS;
use crate::check::frame::*;
use crate::spec::{Dim, ExecutionMode, ExecutionModel, Glsl, Stages};

pub const RULES: &[Rule] = &[
    Rule::reached(
        "stage.opcode",
        |op| stages_of(op) != Stages::all(),
        |inst, entry| only_for(inst, entry, stages_of(inst.op)),
    ),
    Rule::reached("stage.barrier", ops!(ControlBarrier), |inst, entry| {
        only_for(inst, entry, Stages::WORKGROUPS | Stages::CONTROL | Stages::KERNEL)
    })
    .when(|cx| cx.version < Version::V1_3),
    Rule::reached("stage.subpass", ops!(ImageRead | ImageSparseRead), subpass),
    Rule::reached("stage.interpolation", Op::is_ext_inst, interpolation)
        .when(|cx| cx.has(Capability::InterpolationFunction)),
    Rule::reached("stage.derivative-group", takes_derivatives, derivative_group),
    Rule::reached("stage.interlock", ops!(BeginInvocationInterlockEXT | EndInvocationInterlockEXT), interlock),
    Rule::entry_point("stage.storage-class", storage_classes),
    Rule::reached("stage.hit-attribute", ops!(Store), hit_attribute)
        .vuid(standalone!("HitAttributeKHR-04703"))
        .when(|cx| cx.has_any(&[Capability::RayTracingKHR, Capability::RayTracingNV])),
    Rule::reached("stage.mesh-output", ops!(Load), mesh_output)
        .vuid(standalone!("MeshEXT-07107"))
        .when(has_mesh_shaders),
    Rule::reached(
        "stage.vendor-opcode",
        |op| vendor_stages_of(op) != Stages::all(),
        |inst, entry| only_for(inst, entry, vendor_stages_of(inst.op)),
    )
    .pedantic(),
];

pub fn takes_derivatives(op: Op) -> bool {
    op.class() == OpClass::Derivative
        || op == Op::ImageQueryLod
        || TexelAccess::of(op).is_some_and(|access| access.has_implicit_lod)
}

/// The stages that have `op`.
pub fn stages_of(op: Op) -> Stages {
    use Op::*;
    match op {
        Kill | TerminateInvocation | DemoteToHelperInvocation | IsHelperInvocationEXT => Stages::FRAGMENT,
        BeginInvocationInterlockEXT | EndInvocationInterlockEXT => Stages::FRAGMENT,
        ColorAttachmentReadEXT | DepthAttachmentReadEXT | StencilAttachmentReadEXT => Stages::FRAGMENT,
        _ if takes_derivatives(op) => Stages::FRAGMENT | Stages::COMPUTE | Stages::TASK_EXT | Stages::MESH_EXT,
        EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive => Stages::GEOMETRY,
        ControlBarrierArriveINTEL | ControlBarrierWaitINTEL => Stages::COMPUTE | Stages::KERNEL,
        EmitMeshTasksEXT => Stages::TASK_EXT,
        SetMeshOutputsEXT => Stages::MESH_EXT,
        TraceRayKHR | TraceRayMotionNV => Stages::TRACING,
        ExecuteCallableKHR => Stages::TRACING | Stages::CALLABLE,
        ReportIntersectionKHR => Stages::INTERSECTION,
        IgnoreIntersectionKHR | TerminateRayKHR => Stages::ANY_HIT,
        _ if op.name().contains("Reorder") => Stages::RAY_GENERATION,
        _ if op.name().starts_with("OpHitObject") => Stages::TRACING,
        _ => Stages::all(),
    }
}

/// The forerunners of the instructions for rays and meshes.
fn vendor_stages_of(op: Op) -> Stages {
    match op {
        Op::TraceNV | Op::TraceMotionNV => Stages::TRACING,
        Op::ExecuteCallableNV => Stages::TRACING | Stages::CALLABLE,
        Op::IgnoreIntersectionNV | Op::TerminateRayNV => Stages::ANY_HIT,
        Op::WritePackedPrimitiveIndices4x8NV => Stages::MESH_NV,
        _ => Stages::all(),
    }
}

fn only_for(cx: &Context, entry: &EntryPoint, stages: Stages) -> Verdict {
    require!(
        stages.has(entry.model),
        "it is only for {stages}, but the {:?} entry point {} reaches it",
        entry.model,
        cx.name(entry.function)
    );
    Ok(())
}

fn subpass(inst: &Subject, entry: &EntryPoint) -> Verdict {
    let is_subpass = Image::of(inst, inst.type_at(0)?)?.dim == Dim::SubpassData;
    if is_subpass { only_for(inst, entry, Stages::FRAGMENT) } else { Ok(()) }
}

fn interpolation(inst: &Subject, entry: &EntryPoint) -> Verdict {
    match inst.module.glsl_op(inst.id) {
        Some(Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset) => {
            only_for(inst, entry, Stages::FRAGMENT)
        }
        _ => Ok(()),
    }
}

fn derivative_group(inst: &Subject, entry: &EntryPoint) -> Verdict {
    // `spirv-val` lets a module without the KHR extension take plain derivatives.
    let is_excused = inst.op.class() == OpClass::Derivative
        && !inst.options.pedantic
        && !inst.has_extension("SPV_KHR_compute_shader_derivatives");
    let needs_groups = !is_excused && (Stages::COMPUTE | Stages::TASK_EXT | Stages::MESH_EXT).has(entry.model);
    let has_groups = entry.has_mode(ExecutionMode::DerivativeGroupQuadsKHR)
        || entry.has_mode(ExecutionMode::DerivativeGroupLinearKHR);
    require!(
        has_groups || !needs_groups,
        "{} needs the execution mode DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR for it",
        inst.name(entry.function)
    );
    Ok(())
}

fn interlock(inst: &Subject, entry: &EntryPoint) -> Verdict {
    require!(
        INTERLOCKS.iter().any(|&mode| entry.has_mode(mode)),
        "{} needs an interlock execution mode for it",
        inst.name(entry.function)
    );
    Ok(())
}

fn storage_classes(cx: &Context, reach: &Reach, report: &mut Report) {
    let model = reach.entry.model;
    for &Use { variable, user } in &reach.uses {
        let Some(class) = cx.module.storage_class(variable) else { continue };
        let row = class.stages();
        let stages = if cx.is_vulkan() { row.in_vulkan } else { row.anywhere };
        // A class that no stage has is refused where it is declared.
        if stages.has(model) || stages.is_empty() {
            continue;
        }
        let name = cx.name(variable);
        let violation = Violation::from(format!(
            "{class:?} variables are only for {stages}, but a {model:?} entry point uses {name}"
        ));
        report.at(
            user,
            Err(match row.vuid {
                Some(end) => violation.citing(format!("{}{end}", standalone!(""))),
                None => violation,
            }),
        );
    }
}

fn hit_attribute(inst: &Subject, entry: &EntryPoint) -> Verdict {
    let is_written = Stages::HITS.has(entry.model) && inst.pointer_at(0)?.class == StorageClass::HitAttributeKHR;
    require!(!is_written, "hit attributes are read-only in a {:?} entry point", entry.model);
    Ok(())
}

fn mesh_output(inst: &Subject, entry: &EntryPoint) -> Verdict {
    let is_read = entry.model == ExecutionModel::MeshEXT && inst.pointer_at(0)?.class == StorageClass::Output;
    require!(!is_read, "a MeshEXT entry point cannot read its outputs");
    Ok(())
}
