//! Text from a module, made fit to print: as an identifier, as a string, or on one line.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::text::demangle;

/// A longer identifier is cut.
const LONGEST: usize = 56;

/// The words that could be taken for something else where a name stands.
const KEYWORDS: &[&str] =
    &["break", "continue", "discard", "false", "inf", "return", "true", "undefined", "unreachable"];

/// Hands out names, and numbers those that are equal: `i`, `i_2`, `i_3`.
#[derive(Default)]
pub struct Scope {
    /// Each name that is taken or was asked for, with the last number that was put after it.
    names: FxHashMap<String, u32>,
}

impl Scope {
    pub fn has(&self, name: &str) -> bool {
        self.names.contains_key(name) || KEYWORDS.contains(&name)
    }

    pub fn reserve(&mut self, name: String) {
        self.names.entry(name).or_insert(1);
    }

    pub fn claim(&mut self, wanted: String, is_taken_elsewhere: impl Fn(&str) -> bool) -> String {
        let mut name = wanted.clone();
        while self.has(&name) || is_taken_elsewhere(&name) {
            let number = self.names.entry(wanted.clone()).or_insert(1);
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        self.reserve(name.clone());
        name
    }
}

/// `name` demangled, with `_` for what an identifier cannot hold. A name without a letter or a digit gives none.
pub fn identifier(name: &str) -> Option<String> {
    let demangled = String::from_utf8_lossy(demangle(name.as_bytes()));
    let mut parts: Vec<String> = demangled.split("::").map(legal).filter(|part| !part.is_empty()).collect();
    // The end of a path says the most.
    let mut length = 0;
    let fitting = parts.iter().rev().take_while(|part| {
        length += part.len() + "::".len();
        length <= LONGEST
    });
    let first = parts.len().checked_sub(fitting.count().max(1))?;
    let mut name = parts.split_off(first).join("::");
    name.truncate(name.floor_char_boundary(LONGEST));
    if name.starts_with(char::is_numeric) {
        name.insert(0, '_');
    }
    name.contains(char::is_alphanumeric).then_some(name)
}

/// One `_` stands for each run of other characters between the words.
fn legal(part: &str) -> String {
    let words = part.split(|next: char| !next.is_alphanumeric() && next != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// A string literal, from which every byte can be told.
pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for next in chunk.valid().chars() {
            if next == '\'' { text.push(next) } else { text.extend(next.escape_debug()) }
        }
        _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text + "\""
}

/// `text` with escapes for what could break its line, turn it around or steer a terminal.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for next in text.chars() {
        if next.is_ascii_punctuation() { line.push(next) } else { line.extend(next.escape_debug()) }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_demangled_and_made_legal() {
        let cases = [
            ("shade(vf3;f1;", Some("shade")),
            ("@main(", Some("main")),
            ("in.var.TEXCOORD0", Some("in_var_TEXCOORD0")),
            ("_Z13get_global_idj", Some("get_global_id")),
            ("_Z99short", Some("_Z99short")),
            ("<glam::Vec3 as core::ops::Add>::add", Some("glam::Vec3_as_core::ops::Add::add")),
            ("2d", Some("_2d")),
            ("größe\u{202e}\n\u{1b}[2J", Some("größe_2J")),
            ("$ ::", None),
        ];
        for (name, expected) in cases {
            assert_eq!(identifier(name).as_deref(), expected, "{name}");
        }
    }

    #[test]
    fn equal_names_are_numbered() {
        let mut scope = Scope::default();
        let names = ["i", "i_2", "i", "i", "true"].map(|name| scope.claim(name.to_owned(), |name| name == "i_4"));
        assert_eq!(names, ["i", "i_2", "i_3", "i_5", "true_2"]);
    }
}
