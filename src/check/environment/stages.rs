//! What the code that an entry point reaches may do, and which variables it may use.

use std::fmt;

use rustc_hash::FxHashSet;

use super::entry_points::INTERLOCKS;
use crate::check::frame::*;
use crate::spec::{ExecutionMode, ExecutionModel};

pub const RULES: &[Rule] = &[
    Rule::reached("stage.opcode", |op| stages_of_opcode(Version::V1_0, op) != Stages::ALL, opcode),
    Rule::entry_point("stage.variable", variables),
];

/// A set of execution models. The two kinds of task shader count as one, as do those of mesh shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stages(u16);

const MODELS: [ExecutionModel; 15] = {
    use ExecutionModel::*;
    [
        Vertex,
        TessellationControl,
        TessellationEvaluation,
        Geometry,
        Fragment,
        GLCompute,
        Kernel,
        TaskEXT,
        MeshEXT,
        RayGenerationKHR,
        IntersectionKHR,
        AnyHitKHR,
        ClosestHitKHR,
        MissKHR,
        CallableKHR,
    ]
};

impl Stages {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u16::MAX);
    pub const VERTEX: Self = Self::of(ExecutionModel::Vertex);
    pub const CONTROL: Self = Self::of(ExecutionModel::TessellationControl);
    pub const EVALUATION: Self = Self::of(ExecutionModel::TessellationEvaluation);
    pub const GEOMETRY: Self = Self::of(ExecutionModel::Geometry);
    pub const FRAGMENT: Self = Self::of(ExecutionModel::Fragment);
    pub const COMPUTE: Self = Self::of(ExecutionModel::GLCompute);
    pub const KERNEL: Self = Self::of(ExecutionModel::Kernel);
    pub const TASK: Self = Self::of(ExecutionModel::TaskEXT);
    pub const MESH: Self = Self::of(ExecutionModel::MeshEXT);
    pub const RAY_GENERATION: Self = Self::of(ExecutionModel::RayGenerationKHR);
    pub const INTERSECTION: Self = Self::of(ExecutionModel::IntersectionKHR);
    pub const ANY_HIT: Self = Self::of(ExecutionModel::AnyHitKHR);
    pub const CLOSEST_HIT: Self = Self::of(ExecutionModel::ClosestHitKHR);
    pub const MISS: Self = Self::of(ExecutionModel::MissKHR);
    pub const CALLABLE: Self = Self::of(ExecutionModel::CallableKHR);

    pub const TESSELLATION: Self = Self::CONTROL.or(Self::EVALUATION);
    pub const WORKGROUPS: Self = Self::COMPUTE.or(Self::TASK).or(Self::MESH);
    pub const HITS: Self = Self::INTERSECTION.or(Self::ANY_HIT).or(Self::CLOSEST_HIT);
    const TRACING: Self = Self::RAY_GENERATION.or(Self::CLOSEST_HIT).or(Self::MISS);
    pub const RAYS: Self = Self::HITS.or(Self::TRACING).or(Self::CALLABLE);

    pub const fn of(model: ExecutionModel) -> Self {
        let word = match model {
            ExecutionModel::TaskNV => ExecutionModel::TaskEXT,
            ExecutionModel::MeshNV => ExecutionModel::MeshEXT,
            other => other,
        }
        .word();
        let mut bit = 0;
        while bit < MODELS.len() && MODELS[bit].word() != word {
            bit += 1;
        }
        Self(1 << bit)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn covers(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn has(self, model: ExecutionModel) -> bool {
        self.covers(Self::of(model))
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = MODELS.iter().filter(|&&model| self.has(model)).map(|model| format!("{model:?}")).collect();
        f.write_str(&names.join(", "))
    }
}

fn takes_derivatives(op: Op) -> bool {
    op.class() == OpClass::Derivative
        || op == Op::ImageQueryLod
        || TexelAccess::of(op).is_some_and(|access| access.has_implicit_lod)
}

fn stages_of_opcode(version: Version, op: Op) -> Stages {
    use Op::*;
    match op {
        Kill | TerminateInvocation | DemoteToHelperInvocation | IsHelperInvocationEXT => Stages::FRAGMENT,
        BeginInvocationInterlockEXT | EndInvocationInterlockEXT => Stages::FRAGMENT,
        EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive => Stages::GEOMETRY,
        EmitMeshTasksEXT => Stages::TASK,
        SetMeshOutputsEXT => Stages::MESH,
        TraceRayKHR => Stages::TRACING,
        ExecuteCallableKHR => Stages::TRACING.or(Stages::CALLABLE),
        ReportIntersectionKHR => Stages::INTERSECTION,
        IgnoreIntersectionKHR | TerminateRayKHR => Stages::ANY_HIT,
        ControlBarrier if version < Version::V1_3 => Stages::WORKGROUPS.or(Stages::CONTROL).or(Stages::KERNEL),
        _ if takes_derivatives(op) => Stages::FRAGMENT.or(Stages::WORKGROUPS),
        _ => Stages::ALL,
    }
}

fn stages_of_class(cx: &Context, class: StorageClass) -> Stages {
    match class {
        StorageClass::RayPayloadKHR => Stages::TRACING,
        StorageClass::CallableDataKHR => Stages::TRACING.or(Stages::CALLABLE),
        StorageClass::IncomingCallableDataKHR => Stages::CALLABLE,
        StorageClass::IncomingRayPayloadKHR => Stages::ANY_HIT.or(Stages::CLOSEST_HIT).or(Stages::MISS),
        StorageClass::HitAttributeKHR => Stages::HITS,
        StorageClass::ShaderRecordBufferKHR => Stages::RAYS,
        StorageClass::TaskPayloadWorkgroupEXT => Stages::TASK.or(Stages::MESH),
        StorageClass::Workgroup if cx.is_vulkan() => Stages::WORKGROUPS,
        StorageClass::Output if cx.is_vulkan() => Stages(!Stages::COMPUTE.or(Stages::RAYS).0),
        _ => Stages::ALL,
    }
}

fn variables(cx: &Context, reach: &Reach, report: &mut Report) {
    let listed: FxHashSet<_> = reach.entry.interface(cx.module).collect();
    for &Use { variable, user } in &reach.uses {
        report.at(user, used_variable(cx, reach.entry, variable, listed.contains(&variable)));
    }
}

fn opcode(inst: &Subject, entry: &EntryPoint) -> Verdict {
    let (cx, op) = (inst.cx, inst.op);
    let (stages, name) = (stages_of_opcode(cx.version, op), || cx.name(entry.function));
    require!(
        stages.has(entry.model),
        "it is only for {stages}, but the {:?} entry point {} reaches it",
        entry.model,
        name()
    );
    if takes_derivatives(op) && entry.model != ExecutionModel::Fragment {
        let has_groups = entry.has_mode(ExecutionMode::DerivativeGroupQuadsKHR)
            || entry.has_mode(ExecutionMode::DerivativeGroupLinearKHR);
        require!(
            has_groups,
            "{} needs the execution mode DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR for it",
            name()
        );
    }
    if matches!(op, Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT) {
        require!(
            INTERLOCKS.iter().any(|&mode| entry.has_mode(mode)),
            "{} needs an interlock execution mode for it",
            name()
        );
    }
    Ok(())
}

fn used_variable(cx: &Context, entry: &EntryPoint, variable: Id, is_listed: bool) -> Verdict {
    let Some(class) = cx.module.storage_class(variable) else { return Ok(()) };
    let must_be_listed = cx.version >= Version::V1_4 || matches!(class, StorageClass::Input | StorageClass::Output);
    require!(
        is_listed || !must_be_listed,
        "the entry point {} uses {}, so its OpEntryPoint must list it",
        cx.name(entry.function),
        cx.name(variable)
    );
    let stages = stages_of_class(cx, class);
    require!(
        stages.has(entry.model),
        "{class:?} variables are only for {stages}, but a {:?} entry point uses {}",
        entry.model,
        cx.name(variable)
    );
    Ok(())
}
