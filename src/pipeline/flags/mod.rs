//! The flags of the optimizer. Parsing, help, completions and `docs/flags.md` all come from the one table.

mod engines;
#[cfg(test)]
mod manual;
mod porting;
mod rows;
mod table;
mod transforms;

pub use table::FLAGS;

use super::options::Options;
use super::renumber::Numbering;
use crate::passes::{Pass, Recipe};

/// The flag that stands for the flags in a file.
pub const CONFIG_FLAG: &str = "-Oconfig";

/// Flags under one heading.
pub struct Group {
    pub title: &'static str,
    pub flags: &'static [Flag],
}

#[derive(Clone, Copy, Debug)]
pub struct Flag {
    /// With its dashes.
    pub name: &'static str,
    pub syntax: Syntax,
    /// What it does, or why it is refused.
    pub summary: &'static str,
    pub(super) kind: Kind,
    pub(super) likeness: Likeness,
    /// An obligation is met or is an error, while an optimization may be skipped.
    pub(super) is_obligation: bool,
    /// Whether the result computes what the input does, given the same resources.
    pub(super) keeps_meaning: bool,
}

/// Whether a flag takes a value, and what help calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Bare,
    /// Only after `=`.
    Optional(&'static str),
    /// After `=`, or as the next word.
    Required(&'static str),
}

/// A function gets the flag's value, which is empty if there is none.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Pass(fn() -> Pass),
    PassWith(fn(&str) -> Result<Pass, String>),
    Recipe(Recipe),
    Renumber(Numbering),
    Switch(fn(&mut Options)),
    Setting(fn(&mut Options, &str) -> Result<(), String>),
    Refused,
}

/// How a flag compares with the one of its name in `spirv-opt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Likeness {
    Same,
    Differs(&'static str),
    Ours,
}

impl Flag {
    pub(super) fn all() -> impl Iterator<Item = &'static Self> + Clone {
        FLAGS.iter().flat_map(|group| group.flags)
    }

    pub(super) fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|flag| flag.name == name)
    }

    /// Whether a word of a command line is for the table to read, or to refuse.
    pub fn claims(word: &str) -> bool {
        word.starts_with("-O") || word.starts_with("--") && word.split('=').next().and_then(Self::named).is_some()
    }

    /// The name, with the value that it takes.
    pub fn usage(&self) -> String {
        match self.syntax {
            Syntax::Bare => self.name.into(),
            Syntax::Optional(value) => format!("{}[={value}]", self.name),
            Syntax::Required(value) => format!("{}={value}", self.name),
        }
    }

    /// How it differs from the flag of its name in `spirv-opt`.
    pub fn difference(&self) -> Option<&'static str> {
        if let Likeness::Differs(how) = self.likeness { Some(how) } else { None }
    }

    /// The name of the one pass that it runs.
    pub(super) fn pass_name(&self) -> Option<&'static str> {
        let pass = match self.kind {
            Kind::Pass(pass) => Some(pass()),
            Kind::PassWith(pass) => pass("").ok(),
            Kind::Renumber(_) => None,
            _ => return None,
        };
        Some(pass.map_or(self.name.trim_start_matches('-'), |pass| pass.name()))
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.kind, Kind::Refused)
    }

    pub fn is_single_pass(&self) -> bool {
        matches!(self.kind, Kind::Pass(_) | Kind::PassWith(_) | Kind::Renumber(_))
    }
}
