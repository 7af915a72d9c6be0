//! Reads the grammar JSON.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use heck::ToUpperCamelCase;
use serde_json::Value;

use crate::json::{list, number};
use crate::supplement;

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
    /// Reads the files of `folder`, and adds what those of its `supplement` folder have.
    pub fn read(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let mut files = read_files(folder)?;
        for (file, additions) in read_files(&folder.join("supplement"))? {
            supplement::merge(files.entry(file.clone()).or_default(), &additions)
                .map_err(|problem| format!("grammar/supplement/{file}.grammar.json: {problem}"))?;
        }
        let json = files.remove("spirv.core").ok_or("the core grammar is missing")?;
        let sets = files.into_iter().filter_map(|(file, json)| {
            Some(Grammar { name: file.strip_prefix("extinst.")?.to_upper_camel_case(), json })
        });
        Ok(Self { core: Grammar { name: "Core".to_owned(), json }, sets: sets.collect() })
    }
}

/// The grammars in `folder`, by their files' names without `.grammar.json`.
fn read_files(folder: &Path) -> Result<BTreeMap<String, Value>, Box<dyn Error>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".grammar.json") {
            let json = serde_json::from_slice(&fs::read(entry.path())?);
            files.insert(name.to_owned(), json.map_err(|error| format!("{}: {error}", entry.path().display()))?);
        }
    }
    Ok(files)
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

/// The Rust name of an opcode or enumerant of `kind`: `OpIAdd` is `Op::IAdd`, and `2D` is `Dim::Dim2D`.
pub fn variant(kind: &str, name: &str) -> String {
    match name.strip_prefix("Op").filter(|_| kind == "Op") {
        Some(bare) => bare.to_owned(),
        None if name.starts_with(|c: char| c.is_ascii_digit()) => format!("{kind}{name}"),
        None => name.to_owned(),
    }
}
