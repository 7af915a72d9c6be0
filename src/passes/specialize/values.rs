//! Giving specialization constants their values.

use rustc_hash::FxHashMap;

use super::fold;
use crate::base::{Diagnostic, Handle, Id};
use crate::edit::remove_decorations;
use crate::ir::Module;
use crate::listing::{Inst, Operand, OperandRange, Shape};
use crate::spec::{Decoration, Op, Section};
use crate::syntax::NumberType;

/// Values by `SpecId`. They stay text until the constant's type is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecValues(Vec<(u32, String)>);

impl SpecValues {
    /// Reads pairs of an id and a value with `separator` between them, and with spaces or commas between pairs.
    pub fn parse(text: &str, separator: char) -> Result<Self, String> {
        let mut values = Vec::new();
        for pair in text.split(|c: char| c == ',' || c.is_whitespace()).filter(|pair| !pair.is_empty()) {
            let parts = pair.split_once(separator).filter(|(_, value)| !value.is_empty());
            let (id, value) = parts.ok_or_else(|| format!("`{pair}` is not of the form ID{separator}VALUE"))?;
            let id = NumberType::U32.parse(id.as_bytes()).map_err(|_| format!("`{id}` is no specialization id"))?;
            values.push((id as u32, value.to_owned()));
        }
        values.sort_by_key(|pair| pair.0);
        match values.array_windows().find(|[a, b]| a.0 == b.0) {
            Some([(id, _), _]) => Err(format!("the id {id} is given twice")),
            None if values.is_empty() => Err(format!("expected ID{separator}VALUE")),
            None => Ok(Self(values)),
        }
    }
}

/// Ids that the module lacks are ignored, as they are by Vulkan.
pub fn set_defaults(module: &mut Module, values: &SpecValues) -> Result<bool, Diagnostic> {
    Ok(!assign(module, values)?.is_empty())
}

pub fn freeze_all(module: &mut Module) -> bool {
    let constants: Vec<Id> = module.globals().iter().copied().filter(|&id| frozen(module.op(id)).is_some()).collect();
    freeze(module, &constants)
}

/// Freezes the constants that `values` names at those values, and folds what depends on them alone.
pub fn specialize(
    module: &mut Module,
    values: &SpecValues,
    warnings: &mut Vec<Diagnostic>,
) -> Result<bool, Diagnostic> {
    let constants = assign(module, values)?;
    let mut found: Vec<u32> = constants.iter().filter_map(|&id| spec_id(module, id)).collect();
    found.sort_unstable();
    for (id, _) in values.0.iter().filter(|(id, _)| found.binary_search(id).is_err()) {
        warnings.push(Diagnostic::warning(format!("no specialization constant has the id {id}")));
    }
    let changed = freeze(module, &constants);
    if changed {
        fold::fold_spec_constants(module);
    }
    Ok(changed)
}

fn spec_id(module: &Module, constant: Id) -> Option<u32> {
    frozen(module.op(constant)).and_then(|_| module.decoration_word(constant, Decoration::SpecId))
}

fn frozen(op: Op) -> Option<Op> {
    match op {
        Op::SpecConstant => Some(Op::Constant),
        Op::SpecConstantTrue => Some(Op::ConstantTrue),
        Op::SpecConstantFalse => Some(Op::ConstantFalse),
        _ => None,
    }
}

fn freeze(module: &mut Module, constants: &[Id]) -> bool {
    if constants.is_empty() {
        return false;
    }
    module.edit_section(Section::Globals, |module, _| {
        for &id in constants {
            let (op, value) = (module.op(id), module.operands(id).to_vec());
            module.rewrite(id, frozen(op).unwrap_or(op), &value);
        }
    });
    remove_decorations(module, |module, target, kind| {
        kind == Decoration::SpecId && !module.op(target).is_spec_constant()
    });
    true
}

/// Sets the default of each constant that `values` names, and returns those constants.
fn assign(module: &mut Module, values: &SpecValues) -> Result<Vec<Id>, Diagnostic> {
    let by_id: FxHashMap<u32, &str> = values.0.iter().map(|(id, text)| (*id, text.as_str())).collect();
    let lengths = fold::array_lengths(module);
    let mut assigned = Vec::new();
    for constant in module.globals().to_vec() {
        let Some((id, text)) = spec_id(module, constant).and_then(|id| by_id.get_key_value(&id)) else { continue };
        let (op, operands) = encode(module, constant, text, lengths.contains(&constant)).map_err(|wanted| {
            let message = format!("the specialization constant with the id {id} takes {wanted}, not `{text}`");
            Diagnostic::error(message).at(module.place(constant))
        })?;
        module.rewrite(constant, op, &operands);
        assigned.push(constant);
    }
    Ok(assigned)
}

/// The instruction that gives `constant` the value `text`, or what the value would have to be.
fn encode(module: &Module, constant: Id, text: &str, is_length: bool) -> Result<(Op, Vec<Operand>), String> {
    let Some(number) = literal_type(module, module.type_of(constant)) else {
        return match text {
            "true" | "1" => Ok((Op::SpecConstantTrue, Vec::new())),
            "false" | "0" => Ok((Op::SpecConstantFalse, Vec::new())),
            _ => Err("true or false".into()),
        };
    };
    let bits = number.parse(text.as_bytes()).map_err(|_| number.to_string())?;
    if is_length && bits.cast_signed() < 1 {
        return Err("an array's length of at least 1".into());
    }
    let words = [bits as u32, (bits >> 32) as u32].map(Operand::Word);
    Ok((Op::SpecConstant, words.into_iter().take(number.words()).collect()))
}

/// How the assembler reads a literal of the type `ty`.
fn literal_type(module: &Module, ty: Id) -> Option<NumberType> {
    // The shape's tables are as long as the greatest id that it learns.
    let (mut shape, result) = (Shape::default(), Some(Id::new(0)));
    let inst = Inst { op: module.op(ty), ty: None, result, operands: OperandRange::default(), place: None };
    shape.learn(&inst, module.operands(ty));
    shape.number_type(result)
}
