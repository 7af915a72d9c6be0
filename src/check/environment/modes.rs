//! Execution modes: their stages, their operands, and which of them go together.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::frame::*;
use crate::ir::views::Mode;
use crate::spec::{ExecutionMode, ExecutionModel, Stages};

pub const RULES: &[Rule] = &[
    Rule::module("mode.stage", stages),
    Rule::each("mode.operands", ops!(ExecutionMode | ExecutionModeId), operands),
    Rule::module("mode.repeated", repeated),
    Rule::entry_point("mode.alternatives", |cx, reach, report| {
        for group in alternatives(reach.entry.model) {
            report.at(reach.entry.id, group.check(cx, reach.entry));
        }
    }),
];

pub const INTERLOCKS: &[ExecutionMode] = &[
    ExecutionMode::PixelInterlockOrderedEXT,
    ExecutionMode::PixelInterlockUnorderedEXT,
    ExecutionMode::SampleInterlockOrderedEXT,
    ExecutionMode::SampleInterlockUnorderedEXT,
    ExecutionMode::ShadingRateInterlockOrderedEXT,
    ExecutionMode::ShadingRateInterlockUnorderedEXT,
];

/// Modes that exclude each other.
enum Group {
    AtMostOne(&'static [ExecutionMode]),
    ExactlyOne(&'static [ExecutionMode]),
}

fn alternatives(model: ExecutionModel) -> &'static [Group] {
    use ExecutionMode::*;
    use Group::*;
    match model {
        ExecutionModel::Fragment => &[
            ExactlyOne(&[OriginUpperLeft, OriginLowerLeft]),
            AtMostOne(&[DepthGreater, DepthLess, DepthUnchanged]),
            AtMostOne(&[StencilRefUnchangedFrontAMD, StencilRefGreaterFrontAMD, StencilRefLessFrontAMD]),
            AtMostOne(&[StencilRefUnchangedBackAMD, StencilRefGreaterBackAMD, StencilRefLessBackAMD]),
            AtMostOne(INTERLOCKS),
        ],
        ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation => &[
            AtMostOne(&[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd]),
            AtMostOne(&[Triangles, Quads, Isolines]),
            AtMostOne(&[VertexOrderCw, VertexOrderCcw]),
        ],
        ExecutionModel::Geometry => &[
            ExactlyOne(&[InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency]),
            ExactlyOne(&[OutputPoints, OutputLineStrip, OutputTriangleStrip]),
        ],
        ExecutionModel::MeshEXT => &[
            ExactlyOne(&[OutputPoints, OutputLinesEXT, OutputTrianglesEXT]),
            ExactlyOne(&[OutputVertices]),
            ExactlyOne(&[OutputPrimitivesEXT]),
        ],
        _ => &[],
    }
}

impl Group {
    fn check(&self, cx: &Context, entry: &EntryPoint) -> Verdict {
        let (Self::AtMostOne(modes) | Self::ExactlyOne(modes)) = self;
        let name = || cx.name(entry.function);
        match (modes.iter().filter(|&&mode| entry.has_mode(mode)).count(), self) {
            (0, Self::ExactlyOne([only])) => fail!("{} needs the execution mode {only:?}", name()),
            (0, Self::ExactlyOne(_)) => fail!("{} needs one of the execution modes {modes:?}", name()),
            (0 | 1, _) => Ok(()),
            _ => fail!("{} may have only one of the execution modes {modes:?}", name()),
        }
    }
}

fn stages(cx: &Context, report: &mut Report) {
    // A mode of a broken entry point would seem to have none.
    if cx.entry_points.len()
        < cx.module.section(Section::EntryPoints).iter().filter(|&&id| is_entry_point(cx, id)).count()
    {
        return;
    }
    let mut stages = FxHashMap::<Id, Stages>::default();
    for entry in &cx.entry_points {
        *stages.entry(entry.function).or_default() |= Stages::of(entry.model);
    }
    report.each(cx.section(Section::ExecutionModes), |inst| {
        let Some(Mode { function, mode }) = cx.module.view(inst.id) else { return Ok(()) };
        let Some(&stages) = stages.get(&function) else { fail!("{} is not an entry point", cx.name(function)) };
        require!(mode.stages().contains(stages), "{mode:?} is only for {} entry points", mode.stages());
        Ok(())
    });
}

fn is_entry_point(cx: &Context, id: Id) -> bool {
    matches!(cx.op_of(id), Op::EntryPoint | Op::ConditionalEntryPointINTEL)
}

fn operands(inst: &Subject) -> Verdict {
    let Some(Mode { mode, .. }) = inst.module.view(inst.id) else { return Ok(()) };
    let ids = inst.module.rest::<Mode>(inst.id).ids();
    match (ids.clone().next(), inst.op) {
        (Some(_), Op::ExecutionMode) => fail!("{mode:?} takes ids, so it needs OpExecutionModeId"),
        (None, Op::ExecutionModeId) => fail!("{mode:?} takes no ids, so it needs OpExecutionMode"),
        _ => {}
    }
    // The first operand of FPFastMathDefault is a type.
    for id in ids.skip(usize::from(mode == ExecutionMode::FPFastMathDefault)) {
        require!(inst.is_constant(id), "{} is not a constant", inst.name(id));
        if mode == ExecutionMode::OpacityMicromapIdKHR {
            inst.want(id, want::BOOL)?;
        }
    }
    Ok(())
}

/// Whether an entry point has `mode` once for each type or width, which is its first operand.
fn is_by_type(mode: ExecutionMode) -> bool {
    use ExecutionMode::*;
    matches!(mode, DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | FPFastMathDefault)
        || matches!(mode, RoundingModeRTE | RoundingModeRTZ | RoundingModeRTPINTEL | RoundingModeRTNINTEL)
        || matches!(mode, FloatingPointModeALTINTEL | FloatingPointModeIEEEINTEL)
}

fn repeated(cx: &Context, report: &mut Report) {
    let mut seen = FxHashSet::default();
    report.each(cx.section(Section::ExecutionModes), |inst| {
        let Some(Mode { function, mode }) = cx.module.view(inst.id) else { return Ok(()) };
        let subject = if is_by_type(mode) { cx.module.rest::<Mode>(inst.id).first() } else { None };
        require!(seen.insert((function, mode, subject)), "{} has the mode {mode:?} twice", cx.name(function));
        Ok(())
    });
}
