//! Giving specialization constants their values.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::fold;
use crate::base::{Diagnostic, Handle, Id};
use crate::edit::remove_decorations;
use crate::ir::Module;
use crate::ir::views::Name;
use crate::listing::{Inst, Operand, OperandRange, Operands, Shape};
use crate::spec::{Decoration, Op, Section};
use crate::syntax::NumberType;

/// How the user refers to a specialization constant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    SpecId(u32),
    Name(String),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SpecId(id) => write!(f, "the id {id}"),
            Self::Name(name) => write!(f, "the name `{name}`"),
        }
    }
}

/// Values for specialization constants. They stay text until the constant's type is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecValues(Vec<(Key, String)>);

impl SpecValues {
    /// Reads pairs of an id or a name and a value with `separator` between them, and with spaces or commas between pairs.
    pub fn parse(text: &str, separator: char) -> Result<Self, String> {
        let mut values = Vec::new();
        for pair in text.split(|c: char| c == ',' || c.is_whitespace()).filter(|pair| !pair.is_empty()) {
            let parts = pair.rsplit_once(separator).filter(|(_, value)| !value.is_empty());
            let (key, value) = parts.ok_or_else(|| format!("`{pair}` is not of the form ID{separator}VALUE"))?;
            let key = match NumberType::U32.parse(key.as_bytes()) {
                Ok(id) => Key::SpecId(id as u32),
                Err(_) if key.starts_with(|c: char| c.is_alphabetic() || c == '_') => Key::Name(key.to_owned()),
                Err(_) => return Err(format!("`{key}` is no specialization id or name")),
            };
            values.push((key, value.to_owned()));
        }
        values.sort();
        match values.array_windows().find(|[a, b]| a.0 == b.0) {
            Some([(key, _), _]) => Err(format!("{key} is given twice")),
            None if values.is_empty() => Err(format!("expected ID{separator}VALUE")),
            None => Ok(Self(values)),
        }
    }

    /// The values by `SpecId`. A name that the module lacks is more likely misspelled or stripped than unused.
    fn by_spec_id(&self, module: &Module) -> Result<BTreeMap<u32, (&Key, &str)>, Diagnostic> {
        let mut values = BTreeMap::new();
        for (key, text) in &self.0 {
            let id = match key {
                Key::SpecId(id) => *id,
                Key::Name(name) => named(module, name)?,
            };
            if let Some((other, _)) = values.insert(id, (key, text.as_str())) {
                return Err(Diagnostic::error(format!("{other} and {key} are of one specialization constant")));
            }
        }
        Ok(values)
    }
}

/// The `SpecId` of the constant that has `name` by an `OpName`, or as its id in text.
fn named(module: &Module, name: &str) -> Result<u32, Diagnostic> {
    let given = module.section(Section::Names).iter().filter_map(|&id| {
        let spec_id = spec_id(module, module.view::<Name>(id)?.target)?;
        Some((String::from_utf8_lossy(&module.rest::<Name>(id).split_string().0).into_owned(), spec_id))
    });
    let written = module.globals().iter().filter_map(|&id| {
        let spec_id = spec_id(module, id)?;
        Some((module.describe(id).trim_start_matches('%').to_owned(), spec_id))
    });
    let known: BTreeSet<(String, u32)> = given.chain(written).collect();
    let mut ids = known.iter().filter(|entry| entry.0 == name).map(|entry| entry.1);
    match (ids.next(), ids.next()) {
        (Some(id), None) => Ok(id),
        (Some(first), Some(second)) => {
            Err(Diagnostic::error(format!("the specialization constants {first} and {second} are both named `{name}`"))
                .with_help("give the id in place of the name"))
        }
        _ => Err(Diagnostic::error(format!("no specialization constant has the name `{name}`"))
            .with_help("where names were stripped, give the constant's id")),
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
    for (key, _) in
        values.0.iter().filter(|(key, _)| matches!(key, Key::SpecId(id) if found.binary_search(id).is_err()))
    {
        warnings.push(Diagnostic::warning(format!("no specialization constant has {key}")));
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
    let by_id = values.by_spec_id(module)?;
    let lengths = fold::array_lengths(module);
    let mut assigned = Vec::new();
    for constant in module.globals().to_vec() {
        let Some((key, text)) = spec_id(module, constant).and_then(|id| by_id.get(&id)) else { continue };
        let (op, operands) = encode(module, constant, text, lengths.contains(&constant)).map_err(|wanted| {
            let message = format!("the specialization constant with {key} takes {wanted}, not `{text}`");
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
