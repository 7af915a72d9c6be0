//! Checks an instruction against the grammar.

use crate::base::{Id, limits};
use crate::listing::{Operand, Operands, Shape, Slot, string_operands};
use crate::spec::Op;

/// The error completes a sentence that starts with the opcode.
pub fn check(
    shape: &mut Shape,
    op: Op,
    ty: Option<Id>,
    result: Option<Id>,
    operands: &[Operand],
) -> Result<(), String> {
    let method = match (op.has_type(), op.has_result()) {
        _ if op == Op::Unknown => return Err("is not an instruction".to_owned()),
        (true, _) => "has a type and a result: use `value`",
        (false, true) => "has a result but no type: use `declare`",
        (false, false) => "has no result: use `emit`",
    };
    if (op.has_type(), op.has_result()) != (ty.is_some(), result.is_some()) {
        return Err(method.to_owned());
    }
    if 1 + ty.iter().chain(&result).count() + operands.len() > limits::INSTRUCTION_WORDS {
        return Err(format!("has more than {} words", limits::INSTRUCTION_WORDS));
    }
    if op == Op::Phi && !operands.len().is_multiple_of(2) {
        return Err("takes pairs of a value and a block".to_owned());
    }

    shape.begin(op, ty);
    let (mut at, mut count) = (0, 0);
    while let Some(expected) = shape.next(&operands[..at]) {
        if at == operands.len() && !expected.is_required {
            break;
        }
        count += 1;
        at += take(shape, expected.slot, &operands[at..]).ok_or_else(|| match expected.slot {
            Slot::Unclear(_) => format!("is unclear: {}", Slot::why_unclear(op, "what its literals depend on")),
            slot => format!("needs {} as operand {count}", slot.describe()),
        })?;
    }
    if at < operands.len() { Err(format!("has more than its {count} operands")) } else { Ok(()) }
}

/// How many words at the start of `rest` fill `slot`.
fn take(shape: &mut Shape, slot: Slot, rest: &[Operand]) -> Option<usize> {
    match slot {
        Slot::Id => rest.first()?.id().map(|_| 1),
        Slot::Number(ty) => rest.get(..ty.words())?.ids().next().is_none().then_some(ty.words()),
        Slot::String => {
            let words: Vec<_> = string_operands(&rest.split_string().0).collect();
            rest.starts_with(&words).then_some(words.len())
        }
        Slot::Choice(choice) => shape.choose(choice, rest.first()?.word()?).then_some(1),
        Slot::Unclear(_) => None,
    }
}
