//! Holds built-in variables and members to their rows in `spec`.

use rustc_hash::FxHashSet;

use crate::analysis::CallGraph;
use crate::base::Handle;
use crate::check::environment::common::{Variable, built_in_of, listed, root_of, stage_data, standalone, variable};
use crate::check::environment::decorations::meaning::for_kinds;
use crate::check::environment::decorations::{Applied, applies_decorations, each_applied};
use crate::check::environment::workgroups::size_constants;
use crate::check::frame::*;
use crate::spec::{
    BuiltIn, BuiltInType, Elements, ExecutionMode, ExecutionModel, MemoryAccess, Scalar, Stages, VulkanBuiltIn,
};

const VULKAN: Environments = Environments::VULKAN;

pub const RULES: &[Rule] = &[
    for_kinds!("built-in.type", BuiltIn, declaration).only(VULKAN),
    Rule::each("built-in.class", |op| op.is_variable() || op == Op::TypePointer, class).only(VULKAN),
    Rule::entry_point("built-in.stage", |cx, reach, report| each_used(cx, reach, report, stage)).only(VULKAN),
    Rule::entry_point("built-in.needs", |cx, reach, report| each_used(cx, reach, report, needs)).only(VULKAN),
    Rule::entry_point("built-in.repeated", repeated).only(VULKAN),
    Rule::module("built-in.workgroup-size", workgroup_size).vulkan("VUID-WorkgroupSize-WorkgroupSize-04425"),
    Rule::entry_point("built-in.volatile", |cx, reach, report| each_used(cx, reach, report, volatile))
        .vulkan(standalone!("VulkanMemoryModel-04678"))
        .when(|cx| !cx.has(Capability::VulkanMemoryModel))
        .pedantic(),
    Rule::reached("built-in.volatile-load", ops!(Load), volatile_load)
        .vulkan(standalone!("VulkanMemoryModel-04679"))
        .when(|cx| cx.has(Capability::VulkanMemoryModel))
        .pedantic(),
    Rule::entry_point("built-in.viewports", viewports).vulkan(standalone!("ViewportMaskNV-04674")).pedantic(),
];

pub fn vuid(built_in: BuiltIn, number: u32) -> String {
    format!("VUID-{built_in:?}-{built_in:?}-{number:05}")
}

fn row_of(cx: &Context, built_in: BuiltIn) -> Option<VulkanBuiltIn> {
    built_in.in_vulkan().filter(|row| !row.is_pedantic || cx.options.pedantic)
}

/// A variable that is a built-in, or one of its members that is.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub built_in: BuiltIn,
    pub variable: Variable,
    /// The struct, with the index.
    pub member: Option<(Id, u32)>,
}

impl Occurrence {
    /// The type that has the decoration.
    pub fn ty(self, cx: &Context) -> Option<Id> {
        self.member.map_or(self.variable.data, |(block, index)| cx.module.part_type(block, index))
    }

    /// Whether it has the decoration `kind` where it has `BuiltIn`.
    pub fn has(self, cx: &Context, kind: Decoration) -> bool {
        match self.member {
            Some((block, index)) => cx.module.member_decoration(block, index, kind).is_some(),
            None => cx.module.has_decoration(self.variable.id, kind),
        }
    }
}

/// The built-ins among the members of `ty`, or of its elements, each with the struct and its index.
fn members(cx: &Context, ty: Id) -> impl Iterator<Item = (BuiltIn, (Id, u32))> {
    let block = Some(cx.without_arrays(ty)).filter(|&block| cx.has_built_in_member(block));
    block.into_iter().flat_map(|block| {
        let found = cx.module.decorations(block).filter(|found| found.kind == Decoration::BuiltIn);
        found.filter_map(move |found| {
            Some((BuiltIn::from_word(found.operands.words().next()?)?, (block, found.member?)))
        })
    })
}

pub fn occurrences(cx: &Context, variable: Variable) -> impl Iterator<Item = Occurrence> {
    let own = built_in_of(cx, variable.id).map(|built_in| Occurrence { built_in, variable, member: None });
    let inner = variable.data.into_iter().flat_map(|ty| members(cx, ty));
    own.into_iter().chain(inner.map(move |(built_in, member)| Occurrence { built_in, variable, member: Some(member) }))
}

/// The built-ins that an entry point uses. To use a block is to use all its members.
fn used(cx: &Context, reach: &Reach) -> impl Iterator<Item = Occurrence> {
    stage_data(cx, reach.uses.iter().filter_map(|found| variable(cx, found.variable)))
        .flat_map(|found| occurrences(cx, found))
}

pub fn each_used(
    cx: &Context,
    reach: &Reach,
    report: &mut Report,
    check: fn(&Context, &EntryPoint, Occurrence) -> Verdict,
) {
    for found in used(cx, reach) {
        report.at(found.variable.id, check(cx, reach.entry, found));
    }
}

fn sized_element(cx: &Context, ty: Id) -> Option<Id> {
    match cx.module.decode_type(ty) {
        Type::Array { element, .. } => Some(element),
        _ => None,
    }
}

fn fits(cx: &Context, ty: Id, wanted: BuiltInType) -> bool {
    let has_count = |count| cx.module.part_count(ty).is_none_or(|found| found == count);
    let inner = match wanted.elements {
        Elements::One => Some(ty),
        Elements::Array => sized_element(cx, ty),
        Elements::ArrayOf(len) => sized_element(cx, ty).filter(|_| has_count(len)),
        Elements::ArrayOfArrays => sized_element(cx, ty).and_then(|ty| sized_element(cx, ty)),
        Elements::Columns(len) => {
            cx.module.part_type(ty, 0).filter(|_| cx.op_of(ty) == Op::TypeMatrix && has_count(len))
        }
    };
    let shape = inner.map(|ty| cx.shape(ty)).unwrap_or_default();
    let has_scalar = match wanted.scalar {
        Scalar::Bool => shape.kind == Kinds::BOOL,
        Scalar::Float32 => shape.kind == Kinds::IEEE && shape.width == 32,
        Scalar::Int32 => shape.kind.any_of(Kinds::INT) && shape.width == 32,
        Scalar::Uint32 => shape.kind == Kinds::UINT && shape.width == 32,
        Scalar::AnyInt => shape.kind.any_of(Kinds::INT),
    };
    has_scalar
        && shape.lanes == wanted.lanes
        && shape.form == if wanted.lanes == 1 { Form::Scalar } else { Form::Vector }
}

/// Whether `ty` is the type of the row with one more level of array.
pub fn is_arrayed(cx: &Context, ty: Id, row: VulkanBuiltIn) -> bool {
    sized_element(cx, ty).is_some_and(|element| fits(cx, element, row.ty))
}

fn declaration(cx: &Context, applied: Applied) -> Verdict {
    let Some(built_in) = BuiltIn::from_word(applied.word()) else { return Ok(()) };
    require!(built_in != BuiltIn::VertexId, vuid = standalone!("BuiltIn-04668"), "Vulkan has no built-in VertexId");
    let is_heap = matches!(built_in, BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT);
    let row = row_of(cx, built_in);
    require!(
        applied.member.is_none() || !is_heap && row.is_none_or(|row| row.may_be_member),
        "{built_in:?} cannot be a member"
    );
    let ty = if cx.is_constant(applied.target) { cx.module.result_type(applied.target) } else { applied.data_type(cx) };
    let (Some(row), Some(ty)) = (row, ty) else { return Ok(()) };
    // Where the stage decides about one more level of array, the type is checked at the use.
    require!(
        fits(cx, ty, row.ty) || !row.arrayed.is_empty(),
        vuid = vuid(built_in, row.vuids.ty),
        "in Vulkan {built_in:?} must be {}",
        row.ty
    );
    require!(
        !matches!(built_in, BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter)
            || applied.member.is_some()
            || cx.module.has_decoration(applied.target, Decoration::Patch),
        vuid = standalone!("TessLevelInner-10880"),
        "in Vulkan {built_in:?} must also be Patch"
    );
    Ok(())
}

/// The storage class of a built-in variable, or of a pointer to a block of built-ins.
fn class(inst: &Subject) -> Verdict {
    let check = |built_in, class| {
        let Some(row) = row_of(inst, built_in) else { return Ok(()) };
        let (is_read, is_written) = (!row.readers.is_empty(), !row.writers.is_empty());
        let wanted = match (is_read, is_written) {
            (true, true) => "an input or an output",
            (true, false) => "an input",
            (false, _) => "an output",
        };
        require!(
            class == StorageClass::Input && is_read || class == StorageClass::Output && is_written,
            vuid = vuid(built_in, row.vuids.class),
            "in Vulkan {built_in:?} must be {wanted}"
        );
        Ok(())
    };
    if let Type::Pointer { class, pointee: Some(pointee) } = inst.module.decode_type(inst.id) {
        return members(inst, pointee).try_for_each(|(built_in, _)| check(built_in, class));
    }
    // That only a constant is the WorkgroupSize is a universal rule.
    match built_in_of(inst, inst.id).filter(|&built_in| built_in != BuiltIn::WorkgroupSize) {
        Some(built_in) => check(built_in, inst.result_pointer()?.class),
        None => Ok(()),
    }
}

fn stage(cx: &Context, entry: &EntryPoint, found: Occurrence) -> Verdict {
    let (built_in, model, class) = (found.built_in, entry.model, found.variable.class);
    let Some(row) = row_of(cx, built_in) else { return Ok(()) };
    let stages = row.readers | row.writers;
    require!(
        stages.has(model),
        vuid = vuid(built_in, row.vuids.stage),
        "in Vulkan {built_in:?} is only for {stages}, but a {model:?} entry point uses it"
    );
    let (allowed, number) = match class {
        StorageClass::Input => (row.readers, row.vuids.input),
        StorageClass::Output => (row.writers, row.vuids.output),
        _ => (Stages::empty(), row.vuids.class),
    };
    // A class in which no stage has it is refused where it is declared.
    require!(
        allowed.has(model) || allowed.is_empty(),
        vuid = vuid(built_in, number),
        "in Vulkan a {model:?} entry point has no {class:?} variable {built_in:?}"
    );
    let is_fit =
        |ty| fits(cx, ty, row.ty) || found.member.is_none() && row.arrayed.has(model) && is_arrayed(cx, ty, row);
    require!(
        row.arrayed.is_empty() || found.ty(cx).is_none_or(is_fit),
        vuid = vuid(built_in, row.vuids.ty),
        "in a {model:?} entry point {built_in:?} must be {}",
        row.ty
    );
    Ok(())
}

/// The modes, capabilities and decorations that using a built-in needs.
fn needs(cx: &Context, entry: &EntryPoint, found: Occurrence) -> Verdict {
    let built_in = found.built_in;
    let from_vertices = |capability, number| {
        let is_before_geometry = (Stages::VERTEX | Stages::EVALUATION).has(entry.model);
        require!(
            !is_before_geometry || cx.has_any(&[capability, Capability::ShaderViewportIndexLayerEXT]),
            vuid = vuid(built_in, number),
            "in a {:?} entry point {built_in:?} needs the capability {capability:?} or ShaderViewportIndexLayerEXT",
            entry.model
        );
        Ok(())
    };
    let per_view = |number| {
        let is_marked = !cx.options.pedantic || found.has(cx, Decoration::PerViewNV);
        require!(is_marked, vuid = vuid(built_in, number), "{built_in:?} must also be PerViewNV");
        Ok(())
    };
    match built_in {
        BuiltIn::Layer => from_vertices(Capability::ShaderLayer, 4273),
        BuiltIn::ViewportIndex => from_vertices(Capability::ShaderViewportIndex, 4405),
        BuiltIn::ClipDistancePerViewNV => per_view(4194),
        BuiltIn::CullDistancePerViewNV => per_view(4203),
        BuiltIn::LayerPerViewNV => per_view(4279),
        BuiltIn::FragDepth
            if entry.model == ExecutionModel::Fragment && !entry.has_mode(ExecutionMode::DepthReplacing) =>
        {
            fail!(vuid = vuid(built_in, 4216), "FragDepth needs the execution mode DepthReplacing")
        }
        _ => Ok(()),
    }
}

fn repeated(cx: &Context, reach: &Reach, report: &mut Report) {
    let mut seen = FxHashSet::default();
    for found in stage_data(cx, listed(cx, reach.entry)).flat_map(|found| occurrences(cx, found)) {
        let (built_in, class) = (found.built_in, found.variable.class);
        // A mesh shader may have a built-in both in an array of its own and in an array of blocks.
        let is_in_array = found.member.is_some_and(|(block, _)| found.variable.data != Some(block));
        if (!is_in_array || built_in == BuiltIn::CullPrimitiveEXT) && !seen.insert((class, built_in)) {
            let vuid = if class == StorageClass::Input {
                standalone!("OpEntryPoint-09658")
            } else {
                standalone!("OpEntryPoint-09659")
            };
            report.each([found.variable.id], |_| {
                fail!(vuid = vuid, "its entry point has the built-in {built_in:?} twice")
            });
        }
    }
}

/// The code of the other stages may mention neither the constant nor what is computed from it.
fn workgroup_size(cx: &Context, report: &mut Report) {
    let others = || cx.entry_points.iter().filter(|entry| !Stages::WORKGROUPS.has(entry.model));
    if others().next().is_none() {
        return;
    }
    let mut derived: FxHashSet<Id> = size_constants(cx).collect();
    if derived.is_empty() {
        return;
    }
    for id in cx.section(Section::Globals).filter(|&id| cx.is_constant(id)) {
        if cx.module.operands(id).ids().any(|operand| derived.contains(&operand)) {
            derived.insert(id);
        }
    }
    let graph = CallGraph::new(cx.module);
    let (reached, _) = graph.callees_first(others().filter_map(|entry| graph.function(entry.function)));
    let code = reached.into_iter().flat_map(|function| cx.module.functions[function.index()].insts());
    report.each(code.filter(|&id| !cx.module.is_debug(id)), |inst| {
        require!(
            !inst.operands.ids().any(|id| derived.contains(&id)),
            "in Vulkan WorkgroupSize is only for {}, but another entry point reaches it",
            Stages::WORKGROUPS
        );
        Ok(())
    });
}

/// Whether `built_in` can change between two reads by one invocation of `model`.
fn changes_in(built_in: BuiltIn, model: ExecutionModel) -> bool {
    use BuiltIn::*;
    match built_in {
        RayTmaxKHR => model == ExecutionModel::IntersectionKHR,
        SMIDNV
        | WarpIDNV
        | SubgroupSize
        | SubgroupLocalInvocationId
        | SubgroupEqMask
        | SubgroupGeMask
        | SubgroupGtMask
        | SubgroupLeMask
        | SubgroupLtMask => (Stages::RAYS - Stages::ANY_HIT).has(model),
        _ => false,
    }
}

fn volatile(cx: &Context, entry: &EntryPoint, found: Occurrence) -> Verdict {
    require!(
        !changes_in(found.built_in, entry.model) || found.has(cx, Decoration::Volatile),
        "{:?} can change in a {:?} entry point, so it must be Volatile",
        found.built_in,
        entry.model
    );
    Ok(())
}

fn volatile_load(inst: &Subject, entry: &EntryPoint) -> Verdict {
    let Some(built_in) = root_of(inst, inst.id_at(0)?).and_then(|root| built_in_of(inst, root.id)) else {
        return Ok(());
    };
    let is_volatile = inst.memory_operands()[0].is_some_and(|set| set.mask.intersects(MemoryAccess::VOLATILE));
    require!(
        is_volatile || !changes_in(built_in, entry.model),
        "{built_in:?} can change in a {:?} entry point, so the load must be Volatile",
        entry.model
    );
    Ok(())
}

fn viewports(cx: &Context, reach: &Reach, report: &mut Report) {
    let uses = |wanted| used(cx, reach).any(|found| found.built_in == wanted && found.member.is_none());
    let (has_index, has_mask) = (uses(BuiltIn::ViewportIndex), uses(BuiltIn::ViewportMaskNV));
    if has_index && has_mask {
        report.each([reach.entry.id], |_| fail!("it cannot use both ViewportIndex and ViewportMaskNV"));
    }
    let variables = reach.uses.iter().map(|found| found.variable);
    report.each(variables.filter(|&id| cx.module.has_decoration(id, Decoration::ViewportRelativeNV)), |inst| {
        require!(
            built_in_of(cx, inst.id) == Some(BuiltIn::Layer)
                && (Stages::VERTEX | Stages::EVALUATION | Stages::GEOMETRY).has(reach.entry.model),
            vuid = standalone!("ViewportRelativeNV-04672"),
            "only the Layer of a vertex, evaluation or geometry shader can be ViewportRelativeNV"
        );
        require!(
            has_index || has_mask,
            vuid = standalone!("ViewportRelativeNV-04673"),
            "ViewportRelativeNV needs ViewportIndex or ViewportMaskNV to be used too"
        );
        Ok(())
    });
}
