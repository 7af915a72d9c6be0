//! The kinds of check lines, and the rules for writing them.

use std::ops::Range;

use super::lines::CheckLine;
use super::pattern::{Pattern, Symbols};
use crate::base::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    /// `CHECK`, which is a count of 1, and `CHECK-COUNT-n`.
    Count(u32),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

impl CheckKind {
    /// `suffix` is what follows the prefix.
    fn parse(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "" => Self::Count(1),
            "-NEXT" => Self::Next,
            "-SAME" => Self::Same,
            "-EMPTY" => Self::Empty,
            "-NOT" => Self::Not,
            "-DAG" => Self::Dag,
            "-LABEL" => Self::Label,
            _ => Self::Count(suffix.strip_prefix("-COUNT-")?.parse().ok().filter(|&count| count > 0)?),
        })
    }

    /// Whether it matches after the previous such check, rather than somewhere between two of them.
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Not | Self::Dag)
    }
}

pub struct Check {
    pub kind: CheckKind,
    pub pattern: Pattern,
    pub span: Range<usize>,
}

/// The check lines of one case.
#[derive(Default)]
pub struct Checks {
    list: Vec<Check>,
    symbols: Symbols,
}

impl Checks {
    pub fn parse<'a>(lines: impl IntoIterator<Item = &'a CheckLine>) -> Result<Self, Diagnostic> {
        let mut checks = Self::default();
        for line in lines {
            checks.push(line).map_err(|message| Diagnostic::error(message).spanning(line.span.clone()))?;
        }
        Ok(checks)
    }

    fn push(&mut self, line: &CheckLine) -> Result<(), String> {
        let without_modifier = line.suffix.strip_suffix("{LITERAL}");
        let kind = CheckKind::parse(without_modifier.unwrap_or(&line.suffix)).ok_or_else(|| {
            let known = "-NEXT, -SAME, -EMPTY, -NOT, -DAG, -LABEL or -COUNT-n with n above 0, and then {LITERAL}";
            format!("unknown directive `{0}{1}:`; {0} may be followed by {known}", line.prefix, line.suffix)
        })?;
        let pattern = match (kind, line.pattern.trim()) {
            (CheckKind::Empty, "") => Pattern::empty_line(&mut self.symbols)?,
            (CheckKind::Empty, _) => return Err("`CHECK-EMPTY:` takes no pattern".into()),
            (_, "") => return Err("the pattern is empty".into()),
            (_, text) if without_modifier.is_some() => Pattern::literal(text),
            (_, text) => Pattern::parse(text, line.number, &mut self.symbols)?,
        };
        if kind == CheckKind::Label && pattern.has_variables() {
            return Err("a label cannot define or use a variable".into());
        }
        let needs_previous = matches!(kind, CheckKind::Next | CheckKind::Same | CheckKind::Empty);
        if needs_previous && !self.list.iter().rev().any(|check| check.kind.is_ordered()) {
            return Err("there is no earlier `CHECK:` for this line to follow".into());
        }
        self.list.push(Check { kind, pattern, span: line.span.clone() });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn as_slice(&self) -> &[Check] {
        &self.list
    }
}
