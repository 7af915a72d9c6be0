//! Generates the static tables that `src/spec/tables.rs` describes.

use heck::ToUpperCamelCase;
use serde_json::Value;

use crate::grammar::{Grammar, Grammars, enumerants, is_mask, list, number, text, variant};

pub fn generate(grammars: &Grammars) -> String {
    let mut out = opcodes(&grammars.core);
    let mut kinds = Vec::new();
    for grammar in [&grammars.core].into_iter().chain(&grammars.sets) {
        kinds.extend(
            grammar.enum_kinds().map(|kind| (kind_name(grammar, text(&kind["kind"])), enum_info(grammar, kind))),
        );
    }
    out += &indexed_table("EnumKind", "An operand kind that has enumerants.", "EnumInfo", &kinds);
    let sets: Vec<_> = grammars.sets.iter().map(|set| (set.name.clone(), instruction_set(set))).collect();
    out + &indexed_table("ExtSet", "An extended instruction set.", "InstructionSet", &sets)
}

/// An enum, and its `info` method that finds the variant's row.
fn indexed_table(name: &str, doc: &str, row: &str, rows: &[(String, String)]) -> String {
    let (variants, count) = (join(rows.iter().map(|row| row.0.clone())), rows.len());
    let rows = join(rows.iter().map(|row| row.1.clone()));
    format!(
        "#[doc = {doc:?}] #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(dead_code, reason = \"the grammar defines some that nothing refers to\")]
        pub enum {name} {{ {variants} }}
        impl {name} {{
            pub fn info(self) -> &'static {row} {{ static ROWS: [{row}; {count}] = [{rows}]; &ROWS[self as usize] }}
        }}\n"
    )
}

fn opcodes(core: &Grammar) -> String {
    let instructions = core.instructions();
    let class = |inst: &Value| text(&inst["class"]).to_upper_camel_case();
    let mut classes: Vec<_> = instructions.iter().map(|inst| class(inst)).collect();
    classes.sort();
    classes.dedup();
    format!(
        "/// The chapter of the specification that describes an opcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)] pub enum OpClass {{ {} }}
        static OP_CLASSES: &[OpClass] = &[{}];
        pub static CORE: InstructionSet = {};\n",
        join(classes.into_iter()),
        join(instructions.iter().map(|inst| format!("OpClass::{}", class(inst)))),
        instruction_set(core),
    )
}

fn instruction_set(grammar: &Grammar) -> String {
    entries(grammar, &grammar.instructions(), ["opname", "opcode", "operands"])
}

fn enum_info(grammar: &Grammar, kind: &Value) -> String {
    let entries = entries(grammar, &enumerants(kind), ["enumerant", "value", "parameters"]);
    format!("EnumInfo {{ name: {}, is_mask: {}, enumerants: {entries} }}", kind["kind"], is_mask(kind))
}

/// Instructions and enumerants differ only in the names of these three fields.
fn entries(grammar: &Grammar, items: &[&Value], [name, value, operands]: [&str; 3]) -> String {
    let rows = join(items.iter().map(|item| {
        format!(
            "Entry {{ name: {}, number: {}, operands: &[{}], since: {}, until: {}, capabilities: &[{}], extensions: &[{}] }}\n",
            item[name],
            number(&item[value]),
            join(list(item, operands).iter().map(|operand| operand_spec(grammar, operand))),
            version(item["version"].as_str().or(Some("1.0"))),
            version(item["lastVersion"].as_str()),
            join(list(item, "capabilities").iter().map(|c| format!("Capability::{}", variant("Capability", text(c))))),
            join(list(item, "extensions").iter().map(Value::to_string)),
        )
    }));
    let mut spellings = Vec::new();
    for (row, item) in items.iter().enumerate() {
        spellings.extend([&item[name]].into_iter().chain(list(item, "aliases")).map(|name| (text(name), row)));
    }
    spellings.sort_by_key(|&(name, _)| (name.len(), name));
    format!("Entries {{ rows: &[{rows}], spellings: &{spellings:?} }}")
}

fn operand_spec(grammar: &Grammar, operand: &Value) -> String {
    let name = text(&operand["kind"]);
    let is_plain = ["Id", "Literal", "Pair"].iter().any(|prefix| name.starts_with(prefix));
    let kind = if is_plain { name.to_owned() } else { format!("Enum(EnumKind::{})", kind_name(grammar, name)) };
    let quantity = match operand["quantifier"].as_str() {
        Some("?") => "Optional",
        Some("*") => "Any",
        _ => "One",
    };
    format!("OperandSpec {{ kind: OperandKind::{kind}, quantity: Quantity::{quantity} }}")
}

/// Sets define kinds of one name differently, so theirs carry the set's name. Other kinds are the core's.
fn kind_name(grammar: &Grammar, kind: &str) -> String {
    let is_own = grammar.name != "Core" && grammar.enum_kinds().any(|own| own["kind"] == kind);
    if is_own { format!("{}{kind}", grammar.name) } else { kind.to_owned() }
}

fn version(version: Option<&str>) -> String {
    match version.and_then(|version| version.split_once('.')) {
        Some((major, minor)) => format!("Some(Version::V{major}_{minor})"),
        None => "None".to_owned(),
    }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
