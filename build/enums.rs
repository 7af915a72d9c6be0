//! Generates a Rust type for the opcodes and for each operand kind, through the macros of `src/spec/enums.rs`.

use heck::ToShoutySnakeCase;
use serde_json::Value;

use crate::grammar::{Grammars, enumerants, is_mask, variant};
use crate::json::{list, number, text};

/// The extended instruction sets that code refers to by name, with the name of their enum.
const NAMED_SETS: [(&str, &str); 7] = [
    ("GlslStd450", "Glsl"),
    ("OpenclStd100", "OpenClOp"),
    ("NonsemanticClspvreflection", "ClspvOp"),
    ("NonsemanticShaderDebuginfo", "DebugOp"),
    ("SpvAmdGcnShader", "AmdGcnOp"),
    ("SpvAmdShaderBallot", "AmdBallotOp"),
    ("SpvAmdShaderTrinaryMinmax", "AmdMinMaxOp"),
];

pub fn generate(grammars: &Grammars) -> String {
    // No instruction can have the opcode of `Unknown`, which is wider than 16 bits.
    let unknown = "Unknown = 0x10000,";
    let mut out = value_enum("Op", &grammars.core.instructions(), "opname", "opcode", unknown);
    for kind in grammars.core.enum_kinds() {
        let (name, entries) = (text(&kind["kind"]), enumerants(kind));
        out += &if is_mask(kind) { mask(name, &entries) } else { value_enum(name, &entries, "enumerant", "value", "") };
    }
    for set in &grammars.sets {
        if let Some((_, name)) = NAMED_SETS.iter().find(|(file, _)| *file == set.name) {
            out += &value_enum(name, &set.instructions(), "opname", "opcode", "");
        }
    }
    out
}

fn value_enum(kind: &str, entries: &[&Value], name_field: &str, value_field: &str, extra: &str) -> String {
    let (mut variants, mut aliases) = (String::new(), String::new());
    for entry in entries {
        let name = variant(kind, text(&entry[name_field]));
        variants += &format!("{name} = {},", number(&entry[value_field]));
        for alias in list(entry, "aliases") {
            aliases += &format!("{} = {name},", variant(kind, text(alias)));
        }
    }
    format!("value_enum!({kind} {{ {variants} {extra} }} aliases {{ {aliases} }});\n")
}

fn mask(kind: &str, entries: &[&Value]) -> String {
    let mut bits = String::new();
    for entry in entries {
        for name in [&entry["enumerant"]].into_iter().chain(list(entry, "aliases")) {
            bits += &format!("{} = {},", variant(kind, text(name)).to_shouty_snake_case(), number(&entry["value"]));
        }
    }
    format!("mask!({kind} {{ {bits} }});\n")
}
