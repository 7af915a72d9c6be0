//! Generates the static tables that `src/spec/tables.rs` describes.

use heck::ToUpperCamelCase;
use serde_json::Value;

use crate::grammar::{Grammar, Grammars, enumerants, is_mask, variant};
use crate::json::{list, number, text};

pub fn generate(grammars: &Grammars) -> String {
    let mut pools = Pools::default();
    let mut out = op_classes(&grammars.core);
    out += &format!("pub static CORE: InstructionSet = {};\n", pools.instruction_set(&grammars.core));
    let mut kinds = Vec::new();
    for grammar in [&grammars.core].into_iter().chain(&grammars.sets) {
        for kind in grammar.enum_kinds() {
            kinds.push((kind_name(grammar, text(&kind["kind"])), pools.enum_info(grammar, kind)));
        }
    }
    out += &indexed_table("EnumKind", "An operand kind that has enumerants.", "EnumInfo", &kinds);
    let sets: Vec<_> = grammars.sets.iter().map(|set| (set.name.clone(), pools.instruction_set(set))).collect();
    out += &indexed_table("ExtSet", "An extended instruction set.", "InstructionSet", &sets);
    out + &pools.finish()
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

fn op_classes(core: &Grammar) -> String {
    let of_each: Vec<_> = core.instructions().iter().map(|inst| text(&inst["class"]).to_upper_camel_case()).collect();
    let mut classes = of_each.clone();
    classes.sort();
    classes.dedup();
    format!(
        "/// The chapter of the specification that describes an opcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)] pub enum OpClass {{ {} }}
        static OP_CLASSES: &[OpClass] = &[{}];\n",
        join(classes.into_iter()),
        join(of_each.iter().map(|class| format!("OpClass::{class}"))),
    )
}

/// What the rows refer to by span.
#[derive(Default)]
struct Pools {
    names: String,
    operands: Vec<String>,
    capabilities: Vec<String>,
    extensions: Vec<String>,
}

impl Pools {
    fn instruction_set(&mut self, grammar: &Grammar) -> String {
        self.entries(grammar, &grammar.instructions(), ["opname", "opcode", "operands"])
    }

    fn enum_info(&mut self, grammar: &Grammar, kind: &Value) -> String {
        let entries = self.entries(grammar, &enumerants(kind), ["enumerant", "value", "parameters"]);
        format!("EnumInfo {{ name: {}, is_mask: {}, enumerants: {entries} }}", kind["kind"], is_mask(kind))
    }

    /// Instructions and enumerants differ only in the names of these three fields.
    fn entries(&mut self, grammar: &Grammar, items: &[&Value], [name, value, operands]: [&str; 3]) -> String {
        let (mut rows, mut spellings) = (String::new(), Vec::new());
        for (row, item) in items.iter().enumerate() {
            let primary = spellings.len();
            for name in [&item[name]].into_iter().chain(list(item, "aliases")).map(text) {
                spellings.push((name, self.name(name), row));
            }
            let capability = |name| format!("Capability::{}", variant("Capability", text(name)));
            let extensions: Vec<_> = list(item, "extensions").iter().map(|name| self.name(text(name))).collect();
            rows += &format!(
                "Entry {{ name: {}, number: {}, operands: {}, since: {}, until: {}, capabilities: {}, extensions: {} }},\n",
                spellings[primary].1,
                number(&item[value]),
                append(&mut self.operands, list(item, operands).iter().map(|operand| operand_spec(grammar, operand))),
                version(item["version"].as_str().or(Some("1.0"))),
                version(item["lastVersion"].as_str()),
                append(&mut self.capabilities, list(item, "capabilities").iter().map(capability)),
                append(&mut self.extensions, extensions.into_iter()),
            );
        }
        spellings.sort_by_key(|&(name, ..)| (name.len(), name));
        let spellings = join(spellings.iter().map(|(_, span, row)| format!("({span}, {row})")));
        format!("Entries {{ rows: &[{rows}], spellings: &[{spellings}] }}")
    }

    fn name(&mut self, name: &str) -> String {
        self.names += name;
        span(self.names.len() - name.len(), self.names.len())
    }

    fn finish(self) -> String {
        format!(
            "static NAMES: &str = {:?};
            static OPERANDS: &[OperandSpec] = &[{}];
            static CAPABILITIES: &[Capability] = &[{}];
            static EXTENSIONS: &[Span] = &[{}];\n",
            self.names,
            self.operands.join(",\n"),
            self.capabilities.join(",\n"),
            self.extensions.join(",\n"),
        )
    }
}

fn append(pool: &mut Vec<String>, items: impl Iterator<Item = String>) -> String {
    let start = pool.len();
    pool.extend(items);
    span(start, pool.len())
}

fn span(start: usize, end: usize) -> String {
    format!("Span({start}, {end})")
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
