//! How the build merges the supplementary grammar into the packaged one.

#[path = "../build/json.rs"]
mod json;
#[path = "../build/supplement.rs"]
mod supplement;

use serde_json::{Value, json};

fn merged(supplement: &Value) -> Result<Value, String> {
    let mut grammar = json!({
        "instructions": [{ "opname": "OpOld", "opcode": 1, "aliases": ["OpOlder"], "extensions": ["SPV_old"] }],
        "operand_kinds": [{ "kind": "Mask", "enumerants": [{ "enumerant": "Bit", "value": "0x0010" }] }],
    });
    supplement::merge(&mut grammar, supplement).map(|()| grammar)
}

#[test]
fn a_supplement_adds_entries_and_extends_old_ones() {
    let additions = json!([{ "opname": "OpNew", "opcode": 2 }, { "extends": "OpOld", "aliases": ["OpPromoted"] }]);
    let grammar = merged(&json!({ "instructions": additions })).unwrap();
    assert_eq!(grammar["instructions"][0]["aliases"], json!(["OpOlder", "OpPromoted"]));
    assert_eq!(grammar["instructions"][1], additions[0]);
}

#[test]
fn what_the_packaged_grammar_has_too_is_refused() {
    let instruction = |entry| json!({ "instructions": [entry] });
    let bit = |entry| json!({ "operand_kinds": [{ "kind": "Mask", "enumerants": [entry] }] });
    let cases = [
        (instruction(json!({ "opname": "OpOlder", "opcode": 2 })), "has OpOlder too"),
        (instruction(json!({ "opname": "OpNew", "opcode": 1 })), "OpNew has the number of OpOld"),
        (instruction(json!({ "extends": "OpOld", "aliases": ["OpOlder"] })), "has OpOlder too"),
        (instruction(json!({ "extends": "OpOld", "extensions": ["SPV_old"] })), "has SPV_old too"),
        (instruction(json!({ "extends": "OpRenamed" })), "has no OpRenamed"),
        (bit(json!({ "enumerant": "Bit", "value": 1 })), "has Bit too"),
        (bit(json!({ "enumerant": "Other", "value": 16 })), "Other has the number of Bit"),
    ];
    for (supplement, cause) in cases {
        let problem = merged(&supplement).unwrap_err();
        assert!(problem.contains(cause), "{problem}");
    }
}
