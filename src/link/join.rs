//! Laying modules end to end.

use rustc_hash::FxHashSet;

use super::Files;
use crate::base::{Handle, Id};
use crate::listing::{Header, Inst, Label, Listing, Operand, OperandRange};
use crate::spec::{Op, Section, Version};

/// One listing with what precedes the globals of each module, then the globals of each, and then the functions of each.
pub fn join(modules: Vec<Listing>, files: &Files, version: Version) -> Listing {
    let generator = modules.first().map_or(Header::ASSEMBLED, |first| first.header.generator);
    let mut joined = Listing::new(Header { version, generator });
    let (mut globals, mut functions, mut openings) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (file, module) in modules.into_iter().enumerate() {
        let mut insts = import(&mut joined, &module, files, file);
        functions.extend(insts.drain(start_of_functions(&module.insts)..));
        joined
            .insts
            .extend(insts.extract_if(.., |inst| inst.op.section() != Section::Globals || inst.op.declares_aliasing()));
        // A line must not carry over to the next module's declarations.
        let has_line = insts.iter().rfind(|inst| is_line(inst)).is_some_and(|last| last.op == Op::Line);
        let no_line = Inst { op: Op::NoLine, ty: None, result: None, operands: OperandRange::default(), place: None };
        globals.extend(insts.into_iter().chain(has_line.then_some(no_line)));

        let (comments, own) = (&mut joined.comments, module.comments);
        comments
            .by_place
            .extend(own.by_place.into_iter().map(|(place, text)| (files.globalize(file, Some(place)), text)));
        comments.closing.extend(own.closing);
        if openings.insert(own.opening.clone()) {
            comments.opening.extend(own.opening);
        }
    }
    joined.insts.extend(globals.into_iter().chain(functions));
    joined
}

/// Gives `joined` the ids and operands of `module`, and returns its instructions in terms of those.
fn import(joined: &mut Listing, module: &Listing, files: &Files, file: usize) -> Vec<Inst> {
    let first = joined.labels.len();
    for id in module.labels.ids() {
        joined.labels.add(match module.labels.get(id) {
            // Only one module can keep its numbers.
            Label::Numbered(_) | Label::Encoded(_) if file > 0 => Label::Fresh,
            label => label,
        });
    }
    let shift = |id: Id| Id::new(first + id.index());
    let moved = |inst: &Inst| {
        let operands = module.operands(inst).iter().map(|&word| word.id().map_or(word, |id| Operand::Id(shift(id))));
        Inst {
            op: inst.op,
            ty: inst.ty.map(shift),
            result: inst.result.map(shift),
            operands: OperandRange::append(&mut joined.pool, operands),
            place: Some(files.globalize(file, inst.place)),
        }
    };
    module.insts.iter().map(moved).collect()
}

/// The lines right before the first function belong to it.
fn start_of_functions(insts: &[Inst]) -> usize {
    let first = insts.iter().position(|inst| inst.op == Op::Function || inst.op.is_graph_part());
    first.map_or(insts.len(), |first| insts[..first].iter().rposition(|inst| !is_line(inst)).map_or(0, |last| last + 1))
}

fn is_line(inst: &Inst) -> bool {
    matches!(inst.op, Op::Line | Op::NoLine)
}
