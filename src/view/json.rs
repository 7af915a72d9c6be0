//! The interface and the costs of a module as one line of JSON. A field that does not apply is `null`.

use std::fmt::{Debug, Display};

use super::interface::{
    Binding, Declaration, Dimension, EntryPoint, Interface, Member, SpecConstant, StageVariable, Struct,
};
use super::{Costs, comma_separated};
use crate::base::json_string;

type Field = (&'static str, String);

pub fn module(file: &str, interface: &Interface, costs: &Costs) -> String {
    object([
        ("file", json_string(file)),
        ("version", json_string(&interface.version.to_string())),
        ("capabilities", array(&interface.capabilities, enumerant)),
        ("extensions", strings(&interface.extensions)),
        ("entry_points", array(&interface.entry_points, entry_point)),
        ("bindings", array(&interface.bindings, binding)),
        ("push_constants", array(&interface.push_constants, |block| declared(block, []))),
        ("spec_constants", array(&interface.spec_constants, spec_constant)),
        ("others", array(&interface.others, |other| declared(other, []))),
        ("structs", array(&interface.structs, structure)),
        ("functions", costs.functions.to_string()),
        ("loops", costs.loops.to_string()),
        ("instructions", costs.instructions().to_string()),
        ("instructions_by_kind", object(costs.by_kind.iter().map(|(kind, count)| (kind, count.to_string())))),
    ])
}

fn entry_point(entry_point: &EntryPoint) -> String {
    let dimensions = |field: fn(&Dimension) -> Option<u32>| {
        or_null(entry_point.workgroup_size.map(|size| array(&size, |dimension| or_null(field(dimension)))))
    };
    object([
        ("name", json_string(&entry_point.name)),
        ("stage", enumerant(&entry_point.stage)),
        ("workgroup_size", dimensions(|dimension| dimension.size)),
        ("workgroup_size_spec_ids", dimensions(|dimension| dimension.spec_id)),
        ("modes", strings(&entry_point.modes)),
        ("inputs", array(&entry_point.inputs, stage_variable)),
        ("outputs", array(&entry_point.outputs, stage_variable)),
        ("parameters", array(&entry_point.parameters, |parameter| declared(parameter, []))),
    ])
}

fn stage_variable(variable: &StageVariable) -> String {
    let fields = [
        ("location", or_null(variable.location)),
        ("component", or_null(variable.component)),
        ("built_in", or_null(variable.built_in.as_ref().map(enumerant))),
    ];
    declared(&variable.declaration, fields)
}

fn binding(binding: &Binding) -> String {
    let fields = [
        ("set", binding.set.to_string()),
        ("binding", binding.binding.to_string()),
        ("kind", json_string(&binding.kind.to_string())),
        ("count", or_null(binding.count)),
    ];
    declared(&binding.declaration, fields)
}

fn spec_constant(constant: &SpecConstant) -> String {
    let fields = [
        ("id", constant.id.to_string()),
        ("default", json_string(&constant.default)),
        ("default_bits", constant.default_bits.to_string()),
    ];
    declared(&constant.declaration, fields)
}

fn structure(structure: &Struct) -> String {
    object([
        ("name", json_string(&structure.name)),
        ("size", or_null(structure.size)),
        ("members", array(&structure.members, member)),
    ])
}

fn member(member: &Member) -> String {
    let fields = [
        ("offset", or_null(member.offset)),
        ("size", or_null(member.size)),
        ("array_stride", or_null(member.array_stride)),
        ("matrix_stride", or_null(member.matrix_stride)),
        ("row_major", member.is_row_major.to_string()),
    ];
    declared(&member.declaration, fields)
}

fn declared(declaration: &Declaration, fields: impl IntoIterator<Item = Field>) -> String {
    let head = [("name", json_string(&declaration.name)), ("type", json_string(&declaration.type_name))];
    let tail = [
        ("storage", or_null(declaration.storage.as_ref().map(enumerant))),
        ("qualifiers", strings(&declaration.qualifiers)),
        ("struct", or_null(declaration.structure)),
    ];
    object(head.into_iter().chain(fields).chain(tail))
}

fn object(fields: impl IntoIterator<Item = (impl Display, String)>) -> String {
    format!("{{{}}}", comma_separated(fields.into_iter().map(|(key, value)| format!("\"{key}\": {value}"))))
}

fn array<T>(items: &[T], json: impl Fn(&T) -> String) -> String {
    format!("[{}]", comma_separated(items.iter().map(json)))
}

fn strings(texts: &[String]) -> String {
    array(texts, |text| json_string(text))
}

fn enumerant(value: &impl Debug) -> String {
    format!("\"{value:?}\"")
}

fn or_null(value: Option<impl Display>) -> String {
    value.map_or_else(|| "null".to_owned(), |value| value.to_string())
}
