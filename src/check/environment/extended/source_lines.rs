//! The lines and columns of `NonSemantic.Shader.DebugInfo` lie in order, and in the text that the module carries.

use rustc_hash::{FxHashMap, FxHashSet};

use super::debug::number_at;
use super::{Extended, imports};
use crate::check::frame::*;
use crate::spec::{DebugOp, ExtSet};

pub const RULES: &[Rule] = &[
    Rule::each("debug.line-range", Op::is_ext_inst, range).when(has_lines),
    Rule::module("debug.line-in-source", in_source).when(has_lines),
];

fn has_lines(cx: &Context) -> bool {
    imports(cx, ExtSet::NonsemanticShaderDebuginfo)
}

/// The instruction with its own operands, if it is of the set.
fn decode<'a>(inst: &Subject<'a>) -> Option<(DebugOp, Subject<'a>)> {
    let found = Extended::of_set(inst, ExtSet::NonsemanticShaderDebuginfo)?;
    Some((DebugOp::from_word(found.number)?, found.inst))
}

fn range(inst: &Subject) -> Verdict {
    let Some((DebugOp::DebugLine, inst)) = decode(inst) else { return Ok(()) };
    let numbers = [1, 2, 3, 4].map(|index| number_at(&inst, inst.operands, index));
    let [Some(first), Some(last), Some(left), Some(right)] = numbers else { return Ok(()) };
    require!(first != 0, "lines count from 1");
    require!((first, left) <= (last, right), "it ends at {last}:{right}, before its start at {first}:{left}");
    Ok(())
}

/// The length of each line, for each `DebugSource` that has a text.
fn line_lengths(cx: &Context) -> FxHashMap<Id, Vec<usize>> {
    let mut texts: Vec<(Id, Vec<Id>)> = Vec::new();
    for (op, inst) in cx.section(Section::Globals).filter_map(|id| decode(&cx.subject(id))) {
        let strings = inst.operands.ids().filter(|&id| cx.op_of(id) == Op::String);
        match (op, texts.last_mut()) {
            (DebugOp::DebugSource, _) => texts.push((inst.id, strings.skip(1).collect())),
            (DebugOp::DebugSourceContinued, Some((_, parts))) => parts.extend(strings),
            _ => {}
        }
    }
    // A string counts once, so that repeating it cannot make this quadratic.
    let mut seen = FxHashSet::default();
    let measure = |(source, parts): (Id, Vec<Id>)| {
        if !parts.iter().all(|&part| seen.insert(part)) {
            return None;
        }
        let text: Vec<u8> = parts.iter().flat_map(|&part| cx.module.operands(part).split_string().0).collect();
        let length = |line: &[u8]| line.len() - line.iter().rev().take_while(|byte| b"\r\n".contains(byte)).count();
        (!text.is_empty()).then(|| (source, text.split_inclusive(|&byte| byte == b'\n').map(length).collect()))
    };
    texts.into_iter().filter_map(measure).collect()
}

/// Which operands are the source, the last line and the last column.
fn positions(op: DebugOp) -> Option<[usize; 3]> {
    use DebugOp::*;
    match op {
        DebugLine => Some([0, 2, 4]),
        DebugLexicalBlock => Some([0, 1, 2]),
        DebugTypedef | DebugTypeEnum | DebugTypeComposite | DebugTypeMember => Some([2, 3, 4]),
        DebugGlobalVariable | DebugLocalVariable | DebugFunction | DebugFunctionDeclaration => Some([2, 3, 4]),
        DebugTypeTemplateParameter => Some([3, 4, 5]),
        _ => None,
    }
}

fn in_source(cx: &Context, report: &mut Report) {
    let sources = line_lengths(cx);
    if sources.is_empty() {
        return;
    }
    let check = |inst: &Subject| {
        let Some((op, inst)) = decode(inst) else { return Ok(()) };
        let Some([source, line, column]) = positions(op) else { return Ok(()) };
        let Some(lengths) = sources.get(&inst.id_at(source)?) else { return Ok(()) };
        let [line, column] = [line, column].map(|index| number_at(cx, inst.operands, index).unwrap_or(0) as usize);
        let Some(index) = line.checked_sub(1) else { return Ok(()) };
        let Some(length) = lengths.get(index) else {
            fail!("the source has no line {line}, but {} lines", lengths.len())
        };
        require!(column <= length + 1, "line {line} of the source has no column {column}");
        Ok(())
    };
    report.each(cx.section(Section::Globals), check);
    let mut last = None;
    for id in cx.module.functions.iter().flat_map(|function| function.insts()) {
        let line = cx.module.origin(id).location.and_then(|location| cx.module.line_at(location));
        if line != std::mem::replace(&mut last, line) {
            report.each(line, check);
        }
    }
}
