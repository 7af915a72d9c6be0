//! The outputs of `MeshEXT` shaders.

use rustc_hash::FxHashSet;

use super::built_ins::{Occurrence, each_used, is_arrayed, vuid};
use crate::check::environment::common::{built_in_of, element_of, mode_operands, root_of, standalone};
use crate::check::frame::*;
use crate::spec::{BuiltIn, ExecutionMode, ExecutionModel};

const fn mesh(rule: Rule) -> Rule {
    rule.only(Environments::VULKAN).when(|cx| cx.has(Capability::MeshShadingEXT))
}

pub const RULES: &[Rule] = &[
    mesh(Rule::entry_point("mesh.limits", counts)),
    mesh(Rule::entry_point("mesh.per-primitive", |cx, reach, report| each_used(cx, reach, report, per_primitive))),
    mesh(Rule::entry_point("mesh.indices", |cx, reach, report| each_used(cx, reach, report, indices))),
    mesh(Rule::entry_point("mesh.set-outputs", outputs_are_set)).vuid(standalone!("MeshEXT-07106")).pedantic(),
    mesh(Rule::entry_point("mesh.view-index", view_independence)).vuid(standalone!("MeshEXT-07108")).pedantic(),
];

fn counts(cx: &Context, reach: &Reach, report: &mut Report) {
    for (mode, vuid) in [
        (ExecutionMode::OutputVertices, standalone!("MeshEXT-07330")),
        (ExecutionMode::OutputPrimitivesEXT, standalone!("MeshEXT-07331")),
    ] {
        if let (ExecutionModel::MeshEXT, Some((id, [Operand::Word(0)]))) =
            (reach.entry.model, mode_operands(cx, reach.entry, mode))
        {
            report.each([id], |_| fail!(vuid = vuid, "in Vulkan {mode:?} must be greater than 0"));
        }
    }
}

/// The variable must have an element for each primitive. `number` is that of the VUID.
fn has_primitive_count(cx: &Context, entry: &EntryPoint, found: Occurrence, number: u32) -> Verdict {
    let wanted =
        mode_operands(cx, entry, ExecutionMode::OutputPrimitivesEXT).and_then(|(_, count)| count.words().next());
    let length =
        found.variable.data.filter(|&ty| cx.op_of(ty) == Op::TypeArray).and_then(|ty| cx.module.part_count(ty));
    match wanted.zip(length) {
        Some((wanted, length)) if wanted != length => fail!(
            vuid = vuid(found.built_in, number),
            "it has {length} elements with {:?}, but OutputPrimitivesEXT is {wanted}",
            found.built_in
        ),
        _ => Ok(()),
    }
}

fn per_primitive(cx: &Context, entry: &EntryPoint, found: Occurrence) -> Verdict {
    let built_in = found.built_in;
    let is_output = entry.model == ExecutionModel::MeshEXT && found.variable.class == StorageClass::Output;
    let Some(row) = built_in.in_vulkan().filter(|_| is_output) else { return Ok(()) };
    let (Some(vuids), Some(data)) = (row.per_primitive, found.variable.data) else { return Ok(()) };
    let (fits, length) = match found.member {
        Some((block, _)) => (cx.is_block(block) && element_of(cx, data) == Some(block), vuids.block_length),
        None => (is_arrayed(cx, data, row), vuids.length),
    };
    require!(
        fits && cx.module.part_count(data).is_some(),
        vuid = vuid(built_in, vuids.ty),
        "in a MeshEXT entry point {built_in:?} is an array of a fixed length, or a member of such an array of blocks"
    );
    require!(
        found.has(cx, Decoration::PerPrimitiveEXT),
        vuid = vuid(built_in, vuids.decoration),
        "in a MeshEXT entry point {built_in:?} must also be PerPrimitiveEXT"
    );
    has_primitive_count(cx, entry, found, length)
}

fn indices(cx: &Context, entry: &EntryPoint, found: Occurrence) -> Verdict {
    let (mode, of_mode, of_length) = match found.built_in {
        _ if entry.model != ExecutionModel::MeshEXT => return Ok(()),
        BuiltIn::PrimitivePointIndicesEXT => (ExecutionMode::OutputPoints, 7042, 7046),
        BuiltIn::PrimitiveLineIndicesEXT => (ExecutionMode::OutputLinesEXT, 7048, 7052),
        BuiltIn::PrimitiveTriangleIndicesEXT => (ExecutionMode::OutputTrianglesEXT, 7054, 7058),
        _ => return Ok(()),
    };
    require!(
        entry.has_mode(mode),
        vuid = vuid(found.built_in, of_mode),
        "{:?} needs the execution mode {mode:?}",
        found.built_in
    );
    has_primitive_count(cx, entry, found, of_length)
}

/// The sound instructions that a `MeshEXT` entry point reaches. Another one has none.
fn mesh_code(cx: &Context, reach: &Reach) -> impl Iterator<Item = Id> {
    let functions = reach.functions.iter().filter(|_| reach.entry.model == ExecutionModel::MeshEXT);
    functions.flat_map(|function| function.insts()).filter(|&id| cx.is_sound(id))
}

/// Whether the call comes first is known only when the shader runs. That there is one can be seen.
fn outputs_are_set(cx: &Context, reach: &Reach, report: &mut Report) {
    if mesh_code(cx, reach).any(|id| cx.op_of(id) == Op::SetMeshOutputsEXT) {
        return;
    }
    report.each(mesh_code(cx, reach).filter(|&id| cx.op_of(id) == Op::Store), |inst| {
        require!(
            inst.pointer_at(0)?.class != StorageClass::Output,
            "it writes an output, without any OpSetMeshOutputsEXT"
        );
        Ok(())
    });
}

/// The shape of a mesh is the same in all views. Values are followed forward within a function, not through memory.
fn view_independence(cx: &Context, reach: &Reach, report: &mut Report) {
    use BuiltIn::*;
    let mut dependent = FxHashSet::default();
    report.each(mesh_code(cx, reach), |inst| {
        if !inst.operands.ids().any(|id| dependent.contains(&id) || built_in_of(cx, id) == Some(ViewIndex)) {
            return Ok(());
        }
        dependent.insert(inst.id);
        require!(inst.op != Op::SetMeshOutputsEXT, "the counts cannot depend on ViewIndex");
        let accesses = inst.op.is_access_chain() || inst.op == Op::Store;
        let Some(root) = inst.operands.ids().next().filter(|_| accesses).and_then(|id| root_of(cx, id)) else {
            return Ok(());
        };
        let is_indices = matches!(
            built_in_of(cx, root.id),
            Some(PrimitivePointIndicesEXT | PrimitiveLineIndicesEXT | PrimitiveTriangleIndicesEXT)
        );
        if inst.op == Op::Store {
            let stores_one = is_indices && dependent.contains(&inst.id_at(1)?);
            require!(
                !stores_one,
                vuid = standalone!("MeshEXT-07110"),
                "the indices of a primitive cannot depend on ViewIndex"
            );
            return Ok(());
        }
        require!(!is_indices, vuid = standalone!("MeshEXT-07109"), "which primitive it is cannot depend on ViewIndex");
        require!(
            !matches!(root.class, StorageClass::Workgroup | StorageClass::Private),
            vuid = standalone!("MeshEXT-07111"),
            "an index into {:?} memory cannot depend on ViewIndex",
            root.class
        );
        Ok(())
    });
}
