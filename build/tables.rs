//! Generates the static tables that `src/spec/tables.rs` describes.

use heck::ToUpperCamelCase;
use serde_json::Value;

use crate::grammar::{Grammar, Grammars, enumerants, is_mask, variant};
use crate::json::{list, number, text};

pub fn generate(grammars: &Grammars) -> String {
    let mut pools = Pools::default();
    let mut out = op_traits(&grammars.core);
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

fn op_traits(core: &Grammar) -> String {
    let class = |inst: &Value| text(&inst["class"]).to_upper_camel_case();
    let mut classes: Vec<_> = core.instructions().into_iter().map(class).collect();
    classes.sort();
    classes.dedup();
    let row = |inst: &Value| {
        let (class, name) = (class(inst), text(&inst["opname"]));
        let takes = |kind: &str| list(inst, "operands").iter().any(|operand| operand["kind"] == kind);
        let (has_type, has_result) = (takes("IdResultType"), takes("IdResult"));
        let is_type = match class.as_str() {
            "TypeDeclaration" => has_result,
            "Exclude" | "Reserved" => name.starts_with("OpType"),
            _ => false,
        };
        let is_constant = class == "ConstantCreation" && has_result;
        format!(
            "Traits {{ class: OpClass::{class}, has_type: {has_type}, has_result: {has_result}, is_type: {is_type},
                is_constant: {is_constant}, is_spec_constant: {}, takes_image_operands: {}, only_ids: {:?} }}",
            is_constant && name.starts_with("OpSpec"),
            takes("ImageOperands"),
            only_ids(list(inst, "operands")),
        )
    };
    format!(
        "/// The chapter of the specification that describes an opcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)] pub enum OpClass {{ {} }}
        impl Op {{
            /// How many opcodes there are, with `OpUnknown`.
            pub(crate) const COUNT: usize = {};
        }}
        static OP_TRAITS: [Traits; Op::COUNT] = [{}, Traits::UNKNOWN];\n",
        join(classes.into_iter()),
        core.instructions().len() + 1,
        join(core.instructions().into_iter().map(row)),
    )
}

/// The range is empty if a literal is required.
fn only_ids(operands: &[Value]) -> [u8; 2] {
    let own = || operands.iter().filter(|operand| !text(&operand["kind"]).starts_with("IdResult"));
    let required = own().filter(|operand| operand["quantifier"].is_null()).count();
    let ids =
        own().take_while(|operand| text(&operand["kind"]).starts_with("Id") || operand["kind"] == "PairIdRefIdRef");
    let most = ids.map(|operand| if operand["quantifier"] == "*" { u8::MAX } else { 1 }).fold(0, u8::saturating_add);
    [required as u8, most]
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
