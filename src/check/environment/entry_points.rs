//! Entry points and the variables that they list.

use rustc_hash::FxHashSet;

use super::common::{listed, standalone};
use crate::check::frame::*;

use crate::ir::views::FunctionHeader;
use crate::spec::{ExecutionModel, Stages};

pub const RULES: &[Rule] = &[
    Rule::entry_point("entry-point.signature", |cx, reach, report| {
        report.at(reach.entry.id, signature(cx, reach.entry))
    })
    .vuid(standalone!("None-04633")),
    Rule::entry_point("entry-point.linkage", linkage),
    Rule::module("entry-point.name", names),
    Rule::module("entry-point.called", never_called),
    Rule::module("entry-point.mesh-kinds", one_kind_of_mesh).vuid(standalone!("MeshEXT-07102")),
    Rule::entry_point("interface.listed", |cx, reach, report| report.at(reach.entry.id, list(cx, reach.entry))),
    Rule::entry_point("interface.unlisted", uses_are_listed),
    Rule::entry_point("interface.built-in-block", built_in_blocks),
    Rule::entry_point("interface.task-payload", one_task_payload).when(has_mesh_shaders),
    Rule::entry_point("interface.mesh-output", mesh_outputs_are_arrays).when(has_mesh_shaders),
    Rule::entry_point("interface.per-primitive", per_primitive).when(has_mesh_shaders),
    Rule::entry_point("interface.offset", offsets),
];

pub fn has_mesh_shaders(cx: &Context) -> bool {
    cx.has_any(&[Capability::MeshShadingEXT, Capability::MeshShadingNV])
}

fn signature(cx: &Context, entry: &EntryPoint) -> Verdict {
    let header = cx.module.view::<FunctionHeader>(entry.function);
    let Some(Type::Function { result, params }) = header.map(|header| cx.module.decode_type(header.signature)) else {
        return Ok(());
    };
    require!(cx.op_of(result) == Op::TypeVoid, "{} must return void", cx.name(entry.function));
    require!(
        params.is_empty() || entry.model == ExecutionModel::Kernel,
        "{} cannot have parameters",
        cx.name(entry.function)
    );
    Ok(())
}

fn linkage(cx: &Context, reach: &Reach, report: &mut Report) {
    let function = reach.entry.function;
    report.each([reach.entry.id], |_| {
        let has_linkage = cx.module.has_decoration(function, Decoration::LinkageAttributes);
        require!(!has_linkage, "{} cannot also have a linkage", cx.name(function));
        Ok(())
    });
}

/// Conditional entry points share a name on purpose.
fn names(cx: &Context, report: &mut Report) {
    let mut names = FxHashSet::default();
    report.each(cx.section(Section::EntryPoints).filter(|&id| cx.op_of(id) == Op::EntryPoint), |inst| {
        let name = inst.skip(2).operands.split_string().0;
        require!(names.insert((inst.word_at(0)?, name)), "another entry point has the same model and name");
        Ok(())
    });
}

fn never_called(cx: &Context, report: &mut Report) {
    let entries: FxHashSet<Id> = cx.entry_points.iter().map(|entry| entry.function).collect();
    let code = cx.module.functions.iter().flat_map(|function| function.body());
    report.each(code.filter(|&id| cx.op_of(id) == Op::FunctionCall), |inst| {
        let callee = inst.id_at(0)?;
        require!(!entries.contains(&callee), "{} is an entry point, and cannot be called", cx.name(callee));
        Ok(())
    });
}

fn one_kind_of_mesh(cx: &Context, report: &mut Report) {
    let first_of = |stages: Stages| cx.entry_points.iter().find(|entry| stages.has(entry.model));
    if first_of(Stages::TASK_EXT | Stages::MESH_EXT).is_some() {
        let older = first_of(Stages::TASK_NV | Stages::MESH_NV).map(|entry| entry.id);
        report.each(older, |_| fail!("a module cannot mix TaskNV or MeshNV with TaskEXT or MeshEXT"));
    }
}

fn list(cx: &Context, entry: &EntryPoint) -> Verdict {
    let mut seen = FxHashSet::default();
    for variable in listed(cx, entry) {
        let name = || cx.name(variable.id);
        if cx.version >= Version::V1_4 {
            require!(seen.insert(variable.id), "{} is listed twice", name());
        } else {
            require!(
                variable.is_input_or_output(),
                "{} is neither an input nor an output, so listing it needs SPIR-V 1.4",
                name()
            );
        }
    }
    Ok(())
}

fn uses_are_listed(cx: &Context, reach: &Reach, report: &mut Report) {
    let listed: FxHashSet<Id> = reach.entry.interface(cx.module).collect();
    for &Use { variable, user } in reach.uses.iter().filter(|found| !listed.contains(&found.variable)) {
        let class = cx.module.storage_class(variable);
        if cx.version >= Version::V1_4 || matches!(class, Some(StorageClass::Input | StorageClass::Output)) {
            let (function, variable) = (cx.name(reach.entry.function), cx.name(variable));
            report.each([user], |_| {
                fail!("the entry point {function} uses {variable}, so its OpEntryPoint must list it")
            });
        }
    }
}

fn built_in_blocks(cx: &Context, reach: &Reach, report: &mut Report) {
    let (mut input, mut output) = (None, None);
    for variable in listed(cx, reach.entry).filter(|variable| variable.is_input_or_output()) {
        let Some(ty) = variable.data.filter(|&ty| cx.has_built_in_member(ty)) else { continue };
        let first = if variable.class == StorageClass::Input { &mut input } else { &mut output };
        report.each([variable.id], |_| {
            require!(cx.is_block(ty), "{} has built-ins as members, so it must be a Block", cx.name(ty));
            let first = *first.get_or_insert(variable.id);
            require!(first == variable.id, "its entry point has a block of built-ins already, {}", cx.name(first));
            Ok(())
        });
    }
}

fn one_task_payload(cx: &Context, reach: &Reach, report: &mut Report) {
    report.at(reach.entry.id, at_most_one(cx, reach.entry, StorageClass::TaskPayloadWorkgroupEXT));
}

pub fn at_most_one(cx: &Context, entry: &EntryPoint, class: StorageClass) -> Verdict {
    let mut variables = listed(cx, entry).filter(|variable| variable.class == class).map(|variable| variable.id);
    let Some(first) = variables.next() else { return Ok(()) };
    match variables.find(|&other| other != first) {
        Some(second) => {
            fail!("it may list only one {class:?} variable, but has {} and {}", cx.name(first), cx.name(second))
        }
        None => Ok(()),
    }
}

fn mesh_outputs_are_arrays(cx: &Context, reach: &Reach, report: &mut Report) {
    if reach.entry.model != ExecutionModel::MeshEXT {
        return;
    }
    let outputs = listed(cx, reach.entry).filter(|variable| variable.class == StorageClass::Output);
    let others = outputs
        .filter(|variable| variable.data.is_some_and(|ty| cx.op_of(ty) != Op::TypeArray))
        .filter(|variable| cx.options.pedantic || !cx.module.has_decoration(variable.id, Decoration::BuiltIn));
    report.each(others.map(|variable| variable.id), |_| fail!("an output of a mesh shader must be an array"));
}

fn per_primitive(cx: &Context, reach: &Reach, report: &mut Report) {
    let model = reach.entry.model;
    let wanted = match model {
        ExecutionModel::Fragment => StorageClass::Input,
        ExecutionModel::MeshEXT => StorageClass::Output,
        _ => return,
    };
    let others = listed(cx, reach.entry).filter(|variable| variable.class != wanted).map(|variable| variable.id);
    report.each(others.filter(|&id| cx.module.has_decoration(id, Decoration::PerPrimitiveEXT)), |_| {
        fail!("in a {model:?} entry point only {wanted:?} variables can be PerPrimitiveEXT")
    });
}

fn offsets(cx: &Context, reach: &Reach, report: &mut Report) {
    let has_offset = |ty| {
        cx.op_of(ty) == Op::TypeStruct
            && cx.contains(ty, Contents::LAYOUT)
            && cx.module.decorations(ty).any(|found| found.kind == Decoration::Offset)
    };
    let variables =
        listed(cx, reach.entry).filter(|found| found.is_input_or_output() && found.data.is_some_and(has_offset));
    report.each(variables.map(|variable| variable.id), |inst| {
        require!(
            inst.result_pointer()?.class == StorageClass::Output,
            vuid = standalone!("Offset-12509"),
            "the members of an input cannot have an Offset"
        );
        require!(
            cx.has(Capability::TransformFeedback),
            vuid = standalone!("Offset-04716"),
            "the members of an output can have an Offset only for transform feedback"
        );
        Ok(())
    });
}
