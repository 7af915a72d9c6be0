//! The fields of the grammar JSON.

use serde_json::Value;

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
