//! Data graphs: their types, constants, entry points, inputs and outputs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::frame::want::{INT32, Want};
use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::each("graph.type", ops!(TypeGraphARM), declaration),
    Rule::each("graph.interface", ops!(GraphEntryPointARM), interface),
    Rule::module("graph.distinct", distinct).when(|cx| cx.has(Capability::GraphARM)),
    Rule::module("graph.body", bodies).when(|cx| !cx.module.graphs.is_empty()),
];

/// The types of the inputs and of the outputs of a graph type.
fn ports<'a>(cx: &Context<'a>, ty: Id) -> Verdict<(&'a [Operand], &'a [Operand])> {
    match (cx.op_of(ty), cx.module.operands(ty)) {
        (Op::TypeGraphARM, [Operand::Word(inputs), types @ ..]) => types
            .split_at_checked(*inputs as usize)
            .ok_or_else(|| format!("{} has fewer types than inputs", cx.name(ty)).into()),
        _ => fail!("{} is not a graph type", cx.name(ty)),
    }
}

/// The tensor type that `ty` is an array of.
fn element(cx: &Context, ty: Id) -> Option<Id> {
    let is_array = matches!(cx.op_of(ty), Op::TypeArray | Op::TypeRuntimeArray);
    is_array.then(|| cx.module.arg(ty, 0)).filter(|&element| cx.op_of(element) == Op::TypeTensorARM)
}

fn declaration(inst: &Subject) -> Verdict {
    require!(!ports(inst, inst.id)?.1.is_empty(), "a graph has at least one output");
    for ty in inst.operands.ids() {
        require!(
            inst.op_of(ty) == Op::TypeTensorARM || element(inst, ty).is_some(),
            "{} is not a tensor, or an array of them",
            inst.name(ty)
        );
    }
    Ok(())
}

fn interface(inst: &Subject) -> Verdict {
    inst.want_at(0, Want::Defined(Op::GraphARM))?;
    let (inputs, outputs) = ports(inst, inst.type_at(0)?)?;
    let (variables, wanted) = (inst.operands.ids().skip(1), inputs.len() + outputs.len());
    require!(variables.clone().count() == wanted, "it must list {wanted} variables, one for each input and output");
    for (variable, ty) in variables.zip(inputs.ids().chain(outputs.ids())) {
        inst.want(variable, Want::Variable(&[StorageClass::UniformConstant]))?;
        require!(inst.held_by(variable) == Some(ty), "{} must hold a {}", inst.name(variable), inst.name(ty));
    }
    Ok(())
}

fn distinct(cx: &Context, report: &mut Report) {
    let (mut numbers, mut names) = (FxHashSet::default(), FxHashSet::default());
    report.each(cx.module.globals().iter().chain(&cx.module.graphs).copied(), |inst| {
        match inst.op {
            Op::GraphConstantARM => {
                require!(numbers.insert(inst.word_at(0)?), "another graph constant has the same number")
            }
            Op::GraphEntryPointARM => {
                require!(names.insert(inst.operands[1..].split_string().0), "another entry point has the same name")
            }
            _ => {}
        }
        Ok(())
    });
    if cx.module.graphs.iter().all(|&id| cx.op_of(id) != Op::GraphEntryPointARM) {
        report.whole(Err("the capability GraphARM needs an OpGraphEntryPointARM".into()));
    }
}

/// How far a graph has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Inputs,
    Operations,
    Outputs,
}

struct OpenGraph {
    id: Id,
    part: Part,
    /// For each input and output that has been named, the elements; `None` stands for the whole.
    named: FxHashMap<(Op, u32), FxHashSet<Option<u32>>>,
}

fn bodies(cx: &Context, report: &mut Report) {
    if !cx.module.graphs.iter().all(|&id| cx.is_sound(id)) {
        return;
    }
    let mut open: Option<OpenGraph> = None;
    report.each(cx.module.graphs.iter().copied(), |inst| match (inst.op, &mut open) {
        (Op::GraphARM, _) => {
            let previous = open.replace(OpenGraph { id: inst.id, part: Part::Inputs, named: FxHashMap::default() });
            require!(previous.is_none(), "the graph before it has no OpGraphEndARM");
            Ok(())
        }
        (Op::GraphEndARM, Some(_)) => {
            require!(
                open.take().is_some_and(|graph| graph.part == Part::Outputs),
                "a graph must end by setting its outputs"
            );
            Ok(())
        }
        (Op::GraphEntryPointARM, Some(_)) => fail!("it cannot stand in a graph"),
        (Op::GraphEntryPointARM | Op::Line | Op::NoLine, _) => Ok(()),
        _ if super::ids::is_annotation(cx, inst.id) => Ok(()),
        (_, Some(graph)) => graph.take(inst),
        (_, None) => fail!("it must stand in a graph"),
    });
    report.each(open.map(|graph| graph.id), |_| fail!("it has no OpGraphEndARM"));
}

impl OpenGraph {
    fn take(&mut self, inst: &Subject) -> Verdict {
        let part = match inst.op {
            Op::GraphInputARM => Part::Inputs,
            Op::GraphSetOutputARM => Part::Outputs,
            _ => Part::Operations,
        };
        require!(std::mem::replace(&mut self.part, part) <= part, "a graph has its inputs first, and its outputs last");
        let (inputs, outputs) = ports(inst, inst.type_of(self.id)?)?;
        match part {
            Part::Inputs => self.port(inst, inputs, inst.result()?),
            Part::Operations => Ok(()),
            Part::Outputs => self.port(&inst.skip(1), outputs, inst.type_at(0)?),
        }
    }

    /// The operands of `indexes` select one of `ports`, or an element of it, whose type must be `found`.
    fn port(&mut self, indexes: &Subject, ports: &[Operand], found: Id) -> Verdict {
        indexes.want_from(0, INT32)?;
        let Some(number) = indexes.known(indexes.id_at(0)?) else { return Ok(()) };
        let Some(mut wanted) = ports.get(number as usize).and_then(|port| port.id()) else {
            fail!("the graph has only {} of them", ports.len())
        };
        let position = indexes.id_at(1).ok().map(|id| indexes.known(id));
        if let Some(position) = position {
            let is_inside =
                position.zip(indexes.module.part_count(wanted)).is_none_or(|(position, len)| position < len);
            require!(is_inside, "{} has no such element", indexes.name(wanted));
            wanted = element(indexes, wanted).ok_or("only an array of tensors has elements")?;
        }
        require!(found == wanted, "the graph's type has {} there, not {}", indexes.name(wanted), indexes.name(found));
        if position != Some(None) {
            let named = self.named.entry((indexes.op, number)).or_default();
            let is_new = named.insert(position.flatten()) && (named.len() == 1 || !named.contains(&None));
            require!(is_new, "an earlier instruction of the graph has the same indexes");
        }
        Ok(())
    }
}
