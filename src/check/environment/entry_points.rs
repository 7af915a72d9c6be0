//! Entry points, their interfaces and their execution modes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::stages::Stages;
use crate::check::frame::*;
use crate::spec::{ExecutionMode, ExecutionModel};

pub const RULES: &[Rule] = &[
    Rule::module("entry-point.name", names),
    Rule::entry_point("entry-point.declaration", |cx, reach, report| {
        report.at(reach.entry.id, declaration(cx, reach.entry))
    }),
    Rule::entry_point("entry-point.interface", |cx, reach, report| {
        report.at(reach.entry.id, interface(cx, reach.entry))
    }),
    Rule::module("entry-point.mode", modes),
    Rule::module("entry-point.called", calls),
];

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

fn names(cx: &Context, report: &mut Report) {
    let mut names = FxHashSet::default();
    for entry in cx.entry_points.iter().filter(|entry| cx.op_of(entry.id) == Op::EntryPoint) {
        if !names.insert((entry.model, cx.module.operands(entry.id)[2..].split_string().0)) {
            report.at(entry.id, Err("another entry point has the same model and name".into()));
        }
    }
}

fn modes(cx: &Context, report: &mut Report) {
    let (mut stages, mut seen) = (FxHashMap::<Id, Stages>::default(), FxHashSet::default());
    for entry in &cx.entry_points {
        let all = stages.entry(entry.function).or_default();
        *all = all.or(Stages::of(entry.model));
    }
    report.each(cx.section(Section::ExecutionModes), |inst| {
        let function = inst.id_at(0)?;
        let stages = *stages.get(&function).ok_or_else(|| format!("{} is not an entry point", cx.name(function)))?;
        ExecutionMode::from_word(inst.word_at(1)?).map_or(Ok(()), |mode| execution_mode(inst, mode, stages, &mut seen))
    });
}

fn calls(cx: &Context, report: &mut Report) {
    let entries: FxHashSet<_> = cx.entry_points.iter().map(|entry| entry.function).collect();
    let code = cx.module.functions.iter().flat_map(|function| function.body());
    report.each(code.filter(|&id| cx.op_of(id) == Op::FunctionCall), |inst| {
        let callee = inst.id_at(0)?;
        require!(!entries.contains(&callee), "{} is an entry point, and cannot be called", cx.name(callee));
        Ok(())
    });
}

fn declaration(cx: &Context, entry: &EntryPoint) -> Verdict {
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

fn interface(cx: &Context, entry: &EntryPoint) -> Verdict {
    let (mut listed, mut built_in_blocks) = (FxHashSet::default(), FxHashSet::default());
    let lists_all = cx.version >= Version::V1_4;
    let mut payloads = 0;
    for variable in entry.interface(cx.module) {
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
    require!(seen.insert((inst.id_at(0)?, mode, subject)), "the entry point has the mode {mode:?} twice");
    Ok(())
}
