//! Check lines, with the meaning that LLVM's FileCheck gives them.

mod pattern;
#[cfg(test)]
mod tests;

use std::ops::Range;

use pattern::{Match, Pattern, Variables};

use crate::base::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Next,
    Same,
    Not,
    Dag,
    Label,
}

impl Kind {
    pub const ALL: [(&str, Self); 6] = [
        ("CHECK", Self::Plain),
        ("CHECK-NEXT", Self::Next),
        ("CHECK-SAME", Self::Same),
        ("CHECK-NOT", Self::Not),
        ("CHECK-DAG", Self::Dag),
        ("CHECK-LABEL", Self::Label),
    ];

    /// Whether it matches after the previous such check, rather than somewhere between two of them.
    fn is_ordered(self) -> bool {
        !matches!(self, Self::Not | Self::Dag)
    }
}

#[derive(Debug)]
struct Check {
    kind: Kind,
    pattern: Pattern,
    /// Where it stands in its file.
    span: Range<usize>,
}

/// The check lines of one case.
#[derive(Debug, Default)]
pub struct Checks(Vec<Check>);

impl Checks {
    pub fn push(&mut self, kind: Kind, pattern: &str, span: Range<usize>) -> Result<(), String> {
        let pattern = Pattern::parse(pattern)?;
        if kind == Kind::Label && pattern.has_variables() {
            return Err("a label cannot define or use a variable".into());
        }
        if matches!(kind, Kind::Next | Kind::Same) && !self.0.iter().any(|check| check.kind.is_ordered()) {
            return Err("there is no earlier `CHECK:` for this line to follow".into());
        }
        self.0.push(Check { kind, pattern, span });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails at the first check that `text` does not meet.
    pub fn run(&self, text: &[u8]) -> Result<(), Diagnostic> {
        let mut matcher = Matcher { text: &squeeze_blanks(text), variables: Variables::default(), at: 0 };
        // A label is found first, and confines the checks before it.
        for section in self.0.split_inclusive(|check| check.kind == Kind::Label) {
            let label = section.last().filter(|check| check.kind == Kind::Label);
            let all = matcher.text.len();
            let end = label.map_or(Ok(all), |label| matcher.require(label, matcher.at..all).map(|found| found.end))?;
            for run in section.split_inclusive(|check| check.kind.is_ordered()) {
                matcher.advance(run, end)?;
            }
        }
        Ok(())
    }
}

struct Matcher<'a> {
    text: &'a [u8],
    variables: Variables,
    /// The end of the latest match.
    at: usize,
}

impl Matcher<'_> {
    /// Matches any `-DAG` and `-NOT` lines, and the ordered check that follows them unless they are the last.
    fn advance(&mut self, run: &[Check], end: usize) -> Result<(), Diagnostic> {
        let mut forbidden: &[Check] = &[];
        for group in run.chunk_by(|a, b| a.kind == b.kind) {
            let found = match group[0].kind {
                Kind::Not => {
                    forbidden = group;
                    continue;
                }
                Kind::Dag => self.unordered(group, end)?,
                _ => self.ordered(&group[0], end)?,
            };
            self.forbid(std::mem::take(&mut forbidden), self.at..found.start)?;
            self.at = found.end;
        }
        self.forbid(forbidden, self.at..end)
    }

    fn ordered(&mut self, check: &Check, end: usize) -> Result<Range<usize>, Diagnostic> {
        let found = self.require(check, self.at..end)?;
        let fault = match (check.kind, line_breaks(&self.text[self.at..found.start])) {
            (Kind::Next, 0) => "this matches on the line of the previous match, not on the next",
            (Kind::Next, 2..) => "this matches further down, not on the next line",
            (Kind::Same, 1..) => "this matches further down, not on the same line",
            _ => return Ok(found),
        };
        let help =
            format!("the previous match is on {}\nthis one is on {}", self.line(self.at), self.line(found.start));
        Err(self.failure(check, fault, help))
    }

    /// The range that the matches of a `-DAG` group cover. No two of them overlap.
    fn unordered(&mut self, group: &[Check], end: usize) -> Result<Range<usize>, Diagnostic> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        let mut covered = Range { start: end, end: self.at };
        for check in group {
            let mut found = self.require(check, self.at..end)?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.require(check, other.end..end)?;
            }
            covered = covered.start.min(found.start)..covered.end.max(found.end);
            taken.push(found);
        }
        Ok(covered)
    }

    fn forbid(&self, checks: &[Check], within: Range<usize>) -> Result<(), Diagnostic> {
        checks.iter().try_for_each(|check| match self.find(check, within.clone())? {
            Some(found) => {
                let help = format!("it is on {}", self.line(found.range.start));
                Err(self.failure(check, "the result has what this line excludes", help))
            }
            None => Ok(()),
        })
    }

    fn require(&mut self, check: &Check, within: Range<usize>) -> Result<Range<usize>, Diagnostic> {
        let Some(found) = self.find(check, within.clone())? else {
            let help = format!("the search began on {}", self.line(within.start));
            return Err(self.failure(check, "the result has no match for this line", help));
        };
        self.variables.extend(found.defined);
        Ok(found.range)
    }

    fn find(&self, check: &Check, within: Range<usize>) -> Result<Option<Match>, Diagnostic> {
        let found = check.pattern.find(self.text, within, &self.variables);
        found.map_err(|message| Diagnostic::error(message).spanning(check.span.clone()))
    }

    fn failure(&self, check: &Check, message: &str, mut help: String) -> Diagnostic {
        for (name, value) in check.pattern.uses().filter_map(|name| self.variables.get_key_value(name)) {
            help += &format!("\n[[{name}]] is `{}`", String::from_utf8_lossy(value));
        }
        Diagnostic::error(message).spanning(check.span.clone()).with_help(help)
    }

    /// The number and the text of the line that holds `offset`.
    fn line(&self, offset: usize) -> String {
        let index = line_breaks(&self.text[..offset]);
        let line = self.text.split(|&byte| byte == b'\n').nth(index).unwrap_or_default();
        format!("line {}: {}", index + 1, String::from_utf8_lossy(line).trim())
    }
}

fn line_breaks(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

/// Turns each run of spaces and tabs into one space.
fn squeeze_blanks(text: &[u8]) -> Vec<u8> {
    let mut squeezed: Vec<u8> = text.iter().map(|&byte| if byte == b'\t' { b' ' } else { byte }).collect();
    squeezed.dedup_by(|a, b| *a == b' ' && *b == b' ');
    squeezed
}
