//! Reads the grammar JSON.

use std::error::Error;
use std::fs;
use std::path::Path;

use heck::ToUpperCamelCase;
use serde_json::Value;

/// One JSON file: the core grammar or an extended instruction set.
pub struct Grammar {
    /// The file's name without `extinst.` and `.grammar.json`, in camel case.
    pub name: String,
    json: Value,
}

pub struct Grammars {
    pub core: Grammar,
    pub sets: Vec<Grammar>,
}

impl Grammars {
    pub fn read(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let read = |file: &str, name: &str| -> Result<Grammar, Box<dyn Error>> {
            let json = serde_json::from_slice(&fs::read(folder.join(file))?)?;
            Ok(Grammar { name: name.to_upper_camel_case(), json })
        };
        let mut sets = Vec::new();
        for entry in fs::read_dir(folder)? {
            let file = entry?.file_name().to_string_lossy().into_owned();
            if let Some(name) = file.strip_prefix("extinst.").and_then(|rest| rest.strip_suffix(".grammar.json")) {
                sets.push(read(&file, name)?);
            }
        }
        sets.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { core: read("spirv.core.grammar.json", "core")?, sets })
    }
}

impl Grammar {
    /// The instructions, by ascending opcode.
    pub fn instructions(&self) -> Vec<&Value> {
        sorted_by(&self.json, "instructions", "opcode")
    }

    /// The operand kinds that have enumerants.
    pub fn enum_kinds(&self) -> impl Iterator<Item = &Value> {
        list(&self.json, "operand_kinds").iter().filter(|kind| kind.get("enumerants").is_some())
    }
}

/// The enumerants of an operand kind, by ascending value.
pub fn enumerants(kind: &Value) -> Vec<&Value> {
    sorted_by(kind, "enumerants", "value")
}

pub fn is_mask(kind: &Value) -> bool {
    kind["category"] == "BitEnum"
}

fn sorted_by<'a>(entry: &'a Value, field: &str, key: &str) -> Vec<&'a Value> {
    let mut items: Vec<_> = list(entry, field).iter().collect();
    items.sort_by_key(|item| number(&item[key]));
    items
}

/// An array field; a missing one is empty.
pub fn list<'a>(entry: &'a Value, field: &str) -> &'a [Value] {
    entry[field].as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("expected a string in the grammar, found {value}"))
}

/// A number, which the grammar writes as such or as a decimal or hex string.
pub fn number(value: &Value) -> u64 {
    let parse = |text: &str| match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    };
    value.as_u64().or_else(|| parse(text(value))).unwrap_or_else(|| panic!("expected a number, found {value}"))
}

/// The Rust name of an opcode or enumerant of `kind`: `OpIAdd` is `Op::IAdd`, and `2D` is `Dim::Dim2D`.
pub fn variant(kind: &str, name: &str) -> String {
    match name.strip_prefix("Op").filter(|_| kind == "Op") {
        Some(bare) => bare.to_owned(),
        None if name.starts_with(|c: char| c.is_ascii_digit()) => format!("{kind}{name}"),
        None => name.to_owned(),
    }
}
