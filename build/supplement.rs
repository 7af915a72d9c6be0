//! Adds to a packaged grammar what Khronos has published since.
//!
//! A supplement has the form of a grammar. An entry with `"extends": NAME` in place of a name and a number adds to the
//! lists of the entry `NAME`, as when an extension is promoted. Whatever the packaged grammar has too is an error, so
//! that an update of the package leaves nothing stale behind.

use serde_json::Value;

use super::json::{list, number, text};

/// The fields that hold the entries of a table, and the name and the number of each.
struct Table {
    entries: &'static str,
    name: &'static str,
    number: &'static str,
}

const INSTRUCTIONS: Table = Table { entries: "instructions", name: "opname", number: "opcode" };
const ENUMERANTS: Table = Table { entries: "enumerants", name: "enumerant", number: "value" };

pub fn merge(grammar: &mut Value, supplement: &Value) -> Result<(), String> {
    INSTRUCTIONS.merge(grammar, supplement)?;
    let kinds = list_mut(grammar, "operand_kinds");
    for additions in list(supplement, "operand_kinds") {
        match kinds.iter_mut().find(|kind| kind["kind"] == additions["kind"]) {
            Some(kind) => ENUMERANTS.merge(kind, additions)?,
            None => kinds.push(additions.clone()),
        }
    }
    Ok(())
}

impl Table {
    fn merge(&self, owner: &mut Value, additions: &Value) -> Result<(), String> {
        let entries = list_mut(owner, self.entries);
        for addition in list(additions, self.entries) {
            let is_taken = |name| entries.iter().any(|entry| self.spellings(entry).any(|taken| taken == name));
            if let Some(name) = self.spellings(addition).find(|&name| is_taken(name)) {
                return Err(format!("the packaged grammar has {} too; remove it here", text(name)));
            }
            match addition.get("extends") {
                Some(name) => self.extend(entries, name, addition)?,
                None => self.add(entries, addition)?,
            }
        }
        Ok(())
    }

    fn add(&self, entries: &mut Vec<Value>, addition: &Value) -> Result<(), String> {
        let wanted = number(&addition[self.number]);
        if let Some(owner) = entries.iter().find(|entry| number(&entry[self.number]) == wanted) {
            return Err(format!("{} has the number of {}", text(&addition[self.name]), text(&owner[self.name])));
        }
        entries.push(addition.clone());
        Ok(())
    }

    fn extend(&self, entries: &mut [Value], name: &Value, addition: &Value) -> Result<(), String> {
        let entry = entries.iter_mut().find(|entry| entry[self.name] == *name);
        let entry = entry.ok_or_else(|| format!("the packaged grammar has no {} to extend", text(name)))?;
        for field in ["aliases", "capabilities", "extensions"] {
            let items = list_mut(entry, field);
            for item in list(addition, field) {
                if items.contains(item) {
                    return Err(format!("the packaged {} has {} too; remove it here", text(name), text(item)));
                }
                items.push(item.clone());
            }
        }
        Ok(())
    }

    fn spellings<'a>(&self, entry: &'a Value) -> impl Iterator<Item = &'a Value> + use<'a> {
        entry.get(self.name).into_iter().chain(list(entry, "aliases"))
    }
}

/// An array field, which is added if it is missing.
fn list_mut<'a>(entry: &'a mut Value, field: &str) -> &'a mut Vec<Value> {
    if entry[field].is_null() {
        entry[field] = Value::Array(Vec::new());
    }
    entry[field].as_array_mut().unwrap_or_else(|| panic!("expected `{field}` to be an array"))
}
