//! The words in which the rows of the table are written.

use super::{Flag, Kind, Likeness, Syntax};
use crate::passes::Pass;
use crate::pipeline::options::Options;

/// An optimization without a value, which keeps the meaning and does what it does in `spirv-opt`.
pub const fn row(name: &'static str, summary: &'static str, kind: Kind) -> Flag {
    let (syntax, likeness) = (Syntax::Bare, Likeness::Same);
    Flag { name, syntax, summary, kind, likeness, is_obligation: false, keeps_meaning: true }
}

pub const fn pass(name: &'static str, summary: &'static str, pass: fn() -> Pass) -> Flag {
    row(name, summary, Kind::Pass(pass))
}

pub const fn pass_with(
    name: &'static str,
    value: &'static str,
    summary: &'static str,
    pass: fn(&str) -> Result<Pass, String>,
) -> Flag {
    Flag { syntax: Syntax::Required(value), ..row(name, summary, Kind::PassWith(pass)) }
}

pub const fn switch(name: &'static str, summary: &'static str, set: fn(&mut Options)) -> Flag {
    row(name, summary, Kind::Switch(set))
}

pub const fn setting(
    name: &'static str,
    value: &'static str,
    summary: &'static str,
    set: fn(&mut Options, &str) -> Result<(), String>,
) -> Flag {
    Flag { syntax: Syntax::Required(value), ..row(name, summary, Kind::Setting(set)) }
}

pub const fn refused(name: &'static str, reason: &'static str) -> Flag {
    row(name, reason, Kind::Refused)
}

impl Flag {
    /// Its value may be left out.
    pub(super) const fn optionally(self) -> Self {
        let Syntax::Required(value) = self.syntax else { return self };
        Self { syntax: Syntax::Optional(value), ..self }
    }

    pub(super) const fn differs(self, how: &'static str) -> Self {
        Self { likeness: Likeness::Differs(how), ..self }
    }

    pub(super) const fn ours(self) -> Self {
        Self { likeness: Likeness::Ours, ..self }
    }

    pub(super) const fn obligation(self) -> Self {
        Self { is_obligation: true, ..self }
    }

    /// An obligation whose point is another result, or other resources.
    pub(super) const fn changes_meaning(self) -> Self {
        Self { keeps_meaning: false, ..self.obligation() }
    }
}

/// Reads a value in decimal or hex.
pub fn number(text: &str) -> Result<u32, String> {
    let parsed = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16));
    parsed.map_err(|_| "it takes a whole number of 32 bits".into())
}
