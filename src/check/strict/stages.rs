//! What the code that an entry point reaches may do, and which variables it may use.

use std::fmt;

use rustc_hash::FxHashSet;

use super::entry_points::{EntryPoint, INTERLOCKS};
use super::{Outcome, Strict, vulkan};
use crate::analysis::{CallGraph, FunctionRef};
use crate::base::{Id, Table};
use crate::check::facts::GLOBAL;
use crate::check::rules::images::Access;
use crate::check::{Verdict, require};
use crate::ir::Function;
use crate::listing::Operands;
use crate::spec::{ExecutionMode, ExecutionModel, Op, OpClass, StorageClass, Version};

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
        || Access::of(op).is_some_and(|access| access.has_implicit_lod)
}

fn stages_of_opcode(cx: &Strict, op: Op) -> Stages {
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
        ControlBarrier if cx.features.version < Version::V1_3 => {
            Stages::WORKGROUPS.or(Stages::CONTROL).or(Stages::KERNEL)
        }
        _ if takes_derivatives(op) => Stages::FRAGMENT.or(Stages::WORKGROUPS),
        _ => Stages::ALL,
    }
}

fn stages_of_class(cx: &Strict, class: StorageClass) -> Stages {
    match class {
        StorageClass::RayPayloadKHR => Stages::TRACING,
        StorageClass::CallableDataKHR => Stages::TRACING.or(Stages::CALLABLE),
        StorageClass::IncomingCallableDataKHR => Stages::CALLABLE,
        StorageClass::IncomingRayPayloadKHR => Stages::ANY_HIT.or(Stages::CLOSEST_HIT).or(Stages::MISS),
        StorageClass::HitAttributeKHR => Stages::HITS,
        StorageClass::ShaderRecordBufferKHR => Stages::RAYS,
        StorageClass::TaskPayloadWorkgroupEXT => Stages::TASK.or(Stages::MESH),
        StorageClass::Workgroup if cx.is_vulkan => Stages::WORKGROUPS,
        StorageClass::Output if cx.is_vulkan => Stages(!Stages::COMPUTE.or(Stages::RAYS).0),
        _ => Stages::ALL,
    }
}

/// What in a function concerns the entry points that reach it.
#[derive(Default)]
struct Summary {
    /// The first instruction of each opcode that not every stage has.
    limited: Vec<Id>,
    /// Each global variable, with its first use.
    variables: Vec<(Id, Id)>,
}

fn summarize(cx: &Strict, function: &Function) -> Summary {
    let (module, mut summary, mut seen) = (cx.module, Summary::default(), FxHashSet::default());
    for id in function.insts().filter(|&id| !module.is_debug(id)) {
        let op = module.op(id);
        if stages_of_opcode(cx, op) != Stages::ALL && summary.limited.iter().all(|&other| module.op(other) != op) {
            summary.limited.push(id);
        }
        let variables =
            module.operands(id).ids().filter(|&used| module.op(used).is_variable() && cx.facts.of[used].home == GLOBAL);
        summary.variables.extend(variables.filter(|&variable| seen.insert(variable)).map(|variable| (variable, id)));
    }
    summary
}

pub fn check(cx: &Strict) -> Outcome {
    let graph = CallGraph::new(cx.module);
    let summaries: Table<FunctionRef, Summary> =
        cx.module.functions.iter().map(|function| summarize(cx, function)).collect();
    if cx.is_vulkan {
        let (_, recursion) =
            graph.callees_first(cx.entry_points.iter().filter_map(|entry| graph.function(entry.function)));
        cx.each(recursion, |_, _| Err("Vulkan does not allow recursion".into()))?;
    }
    // For each function, the last entry point that reached it: a walk costs only what it reaches.
    let mut visitor = Table::filled(summaries.len(), None);
    for entry in &cx.entry_points {
        let listed: FxHashSet<_> = cx.module.interface(entry.id).collect();
        let (mut pending, mut used) = (Vec::from_iter(graph.function(entry.function)), Vec::new());
        while let Some(function) = pending.pop() {
            if visitor[function].replace(entry.id) == Some(entry.id) {
                continue;
            }
            pending.extend(graph.calls[function].iter().map(|&(_, callee)| callee));
            cx.each(summaries[function].limited.iter().copied(), |_, inst| opcode(cx, entry, inst.op))?;
            for &(variable, user) in &summaries[function].variables {
                cx.at(user, used_variable(cx, entry, variable, listed.contains(&variable)))?;
                used.push(variable);
            }
        }
        if cx.is_vulkan {
            used.sort_unstable();
            used.dedup();
            vulkan::check_uses(cx, entry, &used)?;
        }
    }
    Ok(())
}

fn opcode(cx: &Strict, entry: &EntryPoint, op: Op) -> Verdict {
    let (stages, name) = (stages_of_opcode(cx, op), || cx.name(entry.function));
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

fn used_variable(cx: &Strict, entry: &EntryPoint, variable: Id, is_listed: bool) -> Verdict {
    let Some(class) = cx.module.storage_class(variable) else { return Ok(()) };
    let must_be_listed =
        cx.features.version >= Version::V1_4 || matches!(class, StorageClass::Input | StorageClass::Output);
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
