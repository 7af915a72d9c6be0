//! Entry points, their interfaces and their execution modes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::stages::Stages;
use super::{Outcome, Strict};
use crate::base::Id;
use crate::check::subject::Subject;
use crate::check::{Verdict, require};
use crate::ir::Module;
use crate::listing::{Operand, Operands};
use crate::spec::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, Section, StorageClass, Version};

pub struct EntryPoint {
    /// The `OpEntryPoint`.
    pub id: Id,
    pub function: Id,
    pub model: ExecutionModel,
    pub modes: Vec<ExecutionMode>,
}

impl EntryPoint {
    pub fn has_mode(&self, mode: ExecutionMode) -> bool {
        self.modes.contains(&mode)
    }
}

pub fn all(module: &Module) -> Vec<EntryPoint> {
    let mut modes: FxHashMap<Id, Vec<ExecutionMode>> = FxHashMap::default();
    for &id in module.section(Section::ExecutionModes) {
        let (own, mode) = (modes.entry(module.arg(id, 0)).or_default(), ExecutionMode::from_word(module.word(id, 1)));
        own.extend(mode.filter(|mode| !own.contains(mode)));
    }
    let declarations = module.section(Section::EntryPoints).iter().filter(|&&id| module.op(id) == Op::EntryPoint);
    let decode = |&id| {
        let (model, function) = (ExecutionModel::from_word(module.word(id, 0))?, module.arg(id, 1));
        Some(EntryPoint { id, function, model, modes: modes.get(&function).cloned().unwrap_or_default() })
    };
    declarations.filter_map(decode).collect()
}

/// The stages that an execution mode is for.
fn stages_of(mode: ExecutionMode) -> Stages {
    use ExecutionMode::*;
    match mode {
        Invocations | InputPoints | InputLines | InputLinesAdjacency | InputTrianglesAdjacency => Stages::GEOMETRY,
        OutputLineStrip | OutputTriangleStrip => Stages::GEOMETRY,
        SpacingEqual | SpacingFractionalEven | SpacingFractionalOdd | VertexOrderCw | VertexOrderCcw => {
            Stages::TESSELLATION
        }
        PointMode | Quads | Isolines => Stages::TESSELLATION,
        Triangles => Stages::TESSELLATION.or(Stages::GEOMETRY),
        OutputVertices => Stages::TESSELLATION.or(Stages::GEOMETRY).or(Stages::MESH),
        OutputPoints => Stages::GEOMETRY.or(Stages::MESH),
        OutputLinesEXT | OutputTrianglesEXT | OutputPrimitivesEXT => Stages::MESH,
        PixelCenterInteger | OriginUpperLeft | OriginLowerLeft | EarlyFragmentTests | PostDepthCoverage => {
            Stages::FRAGMENT
        }
        DepthReplacing | DepthGreater | DepthLess | DepthUnchanged | StencilRefReplacingEXT => Stages::FRAGMENT,
        EarlyAndLateFragmentTestsAMD | RequireFullQuadsKHR => Stages::FRAGMENT,
        _ if INTERLOCKS.contains(&mode) => Stages::FRAGMENT,
        QuadDerivativesKHR => Stages::FRAGMENT.or(Stages::COMPUTE),
        LocalSize | LocalSizeId => Stages::WORKGROUPS.or(Stages::KERNEL),
        LocalSizeHint | LocalSizeHintId | VecTypeHint | ContractionOff => Stages::KERNEL,
        _ => Stages::ALL,
    }
}

pub const INTERLOCKS: &[ExecutionMode] = &[
    ExecutionMode::PixelInterlockOrderedEXT,
    ExecutionMode::PixelInterlockUnorderedEXT,
    ExecutionMode::SampleInterlockOrderedEXT,
    ExecutionMode::SampleInterlockUnorderedEXT,
    ExecutionMode::ShadingRateInterlockOrderedEXT,
    ExecutionMode::ShadingRateInterlockUnorderedEXT,
];

/// Groups of modes of which a shader has at most one, each with whether it must have one.
fn alternatives(model: ExecutionModel) -> &'static [(&'static [ExecutionMode], bool)] {
    use ExecutionMode::*;
    match model {
        ExecutionModel::Fragment => &[
            (&[OriginUpperLeft, OriginLowerLeft], true),
            (&[DepthGreater, DepthLess, DepthUnchanged], false),
            (INTERLOCKS, false),
        ],
        ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation => &[
            (&[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd], false),
            (&[Triangles, Quads, Isolines], false),
            (&[VertexOrderCw, VertexOrderCcw], false),
        ],
        ExecutionModel::Geometry => &[
            (&[InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency], true),
            (&[OutputPoints, OutputLineStrip, OutputTriangleStrip], true),
        ],
        ExecutionModel::MeshEXT => &[
            (&[OutputPoints, OutputLinesEXT, OutputTrianglesEXT], true),
            (&[OutputVertices], true),
            (&[OutputPrimitivesEXT], true),
        ],
        _ => &[],
    }
}

pub fn check(cx: &Strict) -> Outcome {
    let (mut names, mut stages) = (FxHashSet::default(), FxHashMap::<Id, Stages>::default());
    for entry in &cx.entry_points {
        let is_new = names.insert((entry.model, cx.module.operands(entry.id)[2..].split_string().0));
        let verdict = if is_new { Ok(()) } else { Err("another entry point has the same model and name".into()) };
        cx.at(entry.id, verdict.and_then(|()| declaration(cx, entry)).and_then(|()| interface(cx, entry)))?;
        let all = stages.entry(entry.function).or_default();
        *all = all.or(Stages::of(entry.model));
    }
    let mut seen = FxHashSet::default();
    let has_conditional = cx.section(Section::EntryPoints).count() > cx.entry_points.len();
    cx.each(cx.section(Section::ExecutionModes).filter(|_| !has_conditional), |_, inst| {
        let function = inst.id(0)?;
        let stages = *stages.get(&function).ok_or_else(|| format!("{} is not an entry point", cx.name(function)))?;
        ExecutionMode::from_word(inst.word(1)?).map_or(Ok(()), |mode| execution_mode(inst, mode, stages, &mut seen))
    })?;
    let calls = cx
        .module
        .functions
        .iter()
        .flat_map(|function| function.body())
        .filter(|&id| cx.module.op(id) == Op::FunctionCall);
    cx.each(calls, |_, inst| {
        let callee = inst.id(0)?;
        require!(!stages.contains_key(&callee), "{} is an entry point, and cannot be called", cx.name(callee));
        Ok(())
    })
}

fn declaration(cx: &Strict, entry: &EntryPoint) -> Verdict {
    let (module, name) = (cx.module, || cx.name(entry.function));
    require!(module.op(module.type_of(entry.function)) == Op::TypeVoid, "{} must return void", name());
    let has_parameters = module.operands(module.arg(entry.function, 1)).len() > 1;
    require!(!has_parameters || entry.model == ExecutionModel::Kernel, "{} cannot have parameters", name());
    require!(
        !module.has_decoration(entry.function, Decoration::LinkageAttributes),
        "{} cannot also have a linkage",
        name()
    );
    for &(modes, is_required) in alternatives(entry.model) {
        let count = modes.iter().filter(|&&mode| entry.has_mode(mode)).count();
        require!(count <= 1, "{} may have only one of the execution modes {modes:?}", name());
        require!(count == 1 || !is_required, "{} needs one of the execution modes {modes:?}", name());
    }
    Ok(())
}

fn interface(cx: &Strict, entry: &EntryPoint) -> Verdict {
    let (mut listed, mut built_in_blocks) = (FxHashSet::default(), FxHashSet::default());
    let lists_all = cx.features.version >= Version::V1_4;
    let mut payloads = 0;
    for variable in cx.module.interface(entry.id) {
        let (class, name) = (cx.module.storage_class(variable), || cx.name(variable));
        let is_new = listed.insert(variable);
        require!(is_new || !lists_all, "{} is listed twice", name());
        let is_input_or_output = matches!(class, Some(StorageClass::Input | StorageClass::Output));
        require!(
            is_input_or_output || lists_all,
            "{} is neither an input nor an output, so listing it needs SPIR-V 1.4",
            name()
        );
        payloads += usize::from(class == Some(StorageClass::TaskPayloadWorkgroupEXT));
        require!(payloads <= 1, "it may list only one task payload");
        let Some(ty) = cx.module.pointee(variable).filter(|_| is_new && is_input_or_output) else { continue };
        if cx.has_built_in_member(ty) {
            require!(
                cx.module.has_decoration(ty, Decoration::Block),
                "{} has built-ins as members, so it must be a Block",
                name()
            );
            require!(built_in_blocks.insert(class), "{} is the second block of built-ins in its storage class", name());
        }
        if class == Some(StorageClass::Output) && entry.model == ExecutionModel::MeshEXT {
            require!(
                cx.module.op(ty) == Op::TypeArray,
                "{} is an output of a mesh shader, so it must be an array",
                name()
            );
        }
        if class == Some(StorageClass::Output) && !cx.has(Capability::TransformFeedback) {
            let has_offset = cx.module.decorations(ty).any(|found| found.kind == Decoration::Offset);
            require!(
                !has_offset,
                "the members of the output {} can have an Offset only for transform feedback",
                name()
            );
        }
    }
    Ok(())
}

fn execution_mode(
    inst: &Subject,
    mode: ExecutionMode,
    stages: Stages,
    seen: &mut FxHashSet<(Id, ExecutionMode, Option<Operand>)>,
) -> Verdict {
    use ExecutionMode::*;
    require!(stages_of(mode).covers(stages), "{mode:?} is only for {} entry points", stages_of(mode));
    let extras = inst.skip(2);
    let has_ids = extras.operands.ids().next().is_some();
    require!(
        has_ids == (inst.op == Op::ExecutionModeId),
        "a mode needs OpExecutionModeId if it takes ids, and only then"
    );
    for id in extras.operands.ids().skip(usize::from(mode == FPFastMathDefault)) {
        require!(inst.is_constant(id) || mode == SharesInputWithAMDX, "{} is not a constant", inst.name(id));
    }
    require!(mode != LocalSize || extras.operands.words().all(|size| size != 0), "a workgroup cannot be empty");
    let is_by_type = matches!(
        mode,
        DenormPreserve
            | DenormFlushToZero
            | SignedZeroInfNanPreserve
            | RoundingModeRTE
            | RoundingModeRTZ
            | FPFastMathDefault
    );
    let is_by_type = is_by_type
        || matches!(
            mode,
            RoundingModeRTPINTEL | RoundingModeRTNINTEL | FloatingPointModeALTINTEL | FloatingPointModeIEEEINTEL
        );
    let subject = extras.operands.first().copied().filter(|_| is_by_type);
    require!(seen.insert((inst.id(0)?, mode, subject)), "the entry point has the mode {mode:?} twice");
    Ok(())
}
