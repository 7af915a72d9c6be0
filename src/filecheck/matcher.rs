//! Holding a text to its check lines.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::checks::{Check, CheckKind, Checks};
use super::haystack::{Haystack, canonical_spacing};
use super::pattern::Variables;
use super::query::{Match, Query, Term};
use crate::base::Diagnostic;

/// From this many `-DAG` and `-NOT` lines on, an index of the text costs less than their searches.
pub const MANY_SEARCHES: usize = 100;

/// Fails at the first check that `text` does not meet.
pub fn run(checks: &Checks, text: &[u8]) -> Result<(), Diagnostic> {
    let searches = checks.as_slice().iter().filter(|check| !check.kind.is_ordered()).count();
    let text = canonical_spacing(text);
    let haystack = Haystack::new(&text, searches >= MANY_SEARCHES);
    let mut matcher = Matcher { haystack: &haystack, variables: Variables::default(), latest: None, rest: 0..0 };
    checks.as_slice().split_inclusive(|check| check.kind == CheckKind::Label).try_for_each(|part| matcher.section(part))
}

struct Matcher<'a, 't> {
    haystack: &'a Haystack<'t>,
    variables: Variables,
    /// Kept because compiling it costs more than a search does, and the next is often the same.
    latest: Option<Rc<Query>>,
    /// From the end of the latest match to the end of the section.
    rest: Range<usize>,
}

impl Matcher<'_, '_> {
    /// Matches the checks up to a label, which is found first and confines them, or else up to the end.
    fn section(&mut self, checks: &[Check]) -> Result<(), Diagnostic> {
        self.rest = self.rest.end..self.haystack.text().len();
        if let Some(label) = checks.last().filter(|check| check.kind == CheckKind::Label) {
            self.rest.end = self.require(label, self.rest.start)?.end;
        }
        let mut forbidden: &[Check] = &[];
        for group in checks.chunk_by(|a, b| a.kind == b.kind && !a.kind.is_ordered()) {
            let found = match group[0].kind {
                CheckKind::Not => {
                    forbidden = group;
                    continue;
                }
                CheckKind::Dag => self.unordered(group)?,
                CheckKind::Count(count) => self.repeated(&group[0], count)?,
                _ => self.placed(&group[0])?,
            };
            self.forbid(std::mem::take(&mut forbidden), self.rest.start..found.start)?;
            self.rest.start = found.end;
        }
        self.forbid(forbidden, self.rest.clone())
    }

    /// The range that `count` matches in a row cover.
    fn repeated(&mut self, check: &Check, count: u32) -> Result<Range<usize>, Diagnostic> {
        let mut covered = self.require(check, self.rest.start)?;
        for done in 1..count {
            let found = self.require(check, covered.end).map_err(|mut error| {
                error.message += &format!(", after {done} of its {count} matches");
                error
            })?;
            if found.end == covered.end {
                break;
            }
            covered.end = found.end;
        }
        Ok(covered)
    }

    /// The first match counts, and must be on the line that the kind of check asks for.
    fn placed(&mut self, check: &Check) -> Result<Range<usize>, Diagnostic> {
        let mut found = self.require(check, self.rest.start)?;
        if check.kind == CheckKind::Empty {
            found.start = found.end;
        }
        let fault = match (check.kind, self.haystack.line_breaks(self.rest.start..found.start)) {
            (CheckKind::Next, 0) => "this matches on the line of the previous match, not on the next",
            (CheckKind::Next | CheckKind::Empty, 2..) => "this matches further down, not on the next line",
            (CheckKind::Same, 1..) => "this matches further down, not on the same line",
            _ => return Ok(found),
        };
        let [previous, own] = [self.rest.start, found.start].map(|offset| self.haystack.describe_line(offset));
        Err(self.failure(check, fault, format!("the previous match is on {previous}\nthis one is on {own}")))
    }

    /// The range that the matches of a `-DAG` group cover. A match that overlaps an earlier one is dropped, and the
    /// search goes on behind that one.
    fn unordered(&mut self, group: &[Check]) -> Result<Range<usize>, Diagnostic> {
        let mut taken = Taken::default();
        let mut covered = Range { start: self.rest.end, end: self.rest.start };
        for check in group {
            let query = self.query(check)?;
            let mut from = taken.resumptions.get(&query.terms).copied().unwrap_or(self.rest.start);
            let found = loop {
                let found = self.search(check, &query, from)?;
                match taken.skip_overlap(found.range()) {
                    Some(end) => from = end,
                    None => break found,
                }
            };
            taken.insert(found.range());
            taken.resumptions.insert(query.terms.clone(), from);
            covered = covered.start.min(found.range().start)..covered.end.max(found.range().end);
            self.define(check, &found)?;
        }
        Ok(covered)
    }

    fn forbid(&mut self, checks: &[Check], within: Range<usize>) -> Result<(), Diagnostic> {
        for check in checks {
            if let Some(found) = self.haystack.find(&*self.query(check)?, within.clone()) {
                let help = format!("it is on {}", self.haystack.describe_line(found.range().start));
                return Err(self.failure(check, "the result has what this line excludes", help));
            }
        }
        Ok(())
    }

    /// Finds the first match at `from` or behind it, and defines its variables.
    fn require(&mut self, check: &Check, from: usize) -> Result<Range<usize>, Diagnostic> {
        let query = self.query(check)?;
        let found = self.search(check, &query, from)?;
        self.define(check, &found).map(|()| found.range())
    }

    fn search(&self, check: &Check, query: &Query, from: usize) -> Result<Match, Diagnostic> {
        self.haystack.find(query, from..self.rest.end).ok_or_else(|| {
            let help = format!("the search began on {}", self.haystack.describe_line(from));
            self.failure(check, "the result has no match for this line", help)
        })
    }

    fn query(&mut self, check: &Check) -> Result<Rc<Query>, Diagnostic> {
        let terms = check.pattern.terms(&self.variables).map_err(|message| error_at(check, message))?;
        let query = match self.latest.take().filter(|latest| latest.terms == terms) {
            Some(same) => same,
            None => Query::new(terms).map_err(|message| error_at(check, message))?.into(),
        };
        Ok(self.latest.insert(query).clone())
    }

    fn define(&mut self, check: &Check, found: &Match) -> Result<(), Diagnostic> {
        check.pattern.define(found, self.haystack.text(), &mut self.variables).map_err(|error| error_at(check, error))
    }

    fn failure(&self, check: &Check, message: &str, mut help: String) -> Diagnostic {
        for (name, value) in check.pattern.uses().into_iter().filter_map(|name| self.variables.get_key_value(name)) {
            help += &format!("\n[[{name}]] is `{value}`");
        }
        error_at(check, message).with_help(help)
    }
}

fn error_at(check: &Check, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).spanning(check.span.clone())
}

/// The matches of a `-DAG` group so far.
#[derive(Default)]
struct Taken {
    /// By their end and then their start, each with the earliest start of a match that it has turned away.
    ranges: BTreeMap<(usize, usize), usize>,
    /// Where the last search for each query began. An equal query would be turned away all the way there, so it
    /// starts there, and many equal lines cost linear time.
    resumptions: FxHashMap<Vec<Term>, usize>,
}

impl Taken {
    /// The end of the first range that `found` overlaps.
    fn skip_overlap(&mut self, found: Range<usize>) -> Option<usize> {
        let (&(end, start), reach) = self.ranges.range_mut((found.start + 1, 0)..).next()?;
        if found.end <= start {
            return None;
        }
        *reach = found.start.min(*reach);
        Some(end)
    }

    fn insert(&mut self, found: Range<usize>) {
        // A match that the next range turned away would now meet this one first, and its search go on elsewhere.
        let next = self.ranges.range((found.start + 1, 0)..).next();
        let reach = next.map_or(usize::MAX, |(_, &reach)| reach);
        if reach < found.end {
            self.resumptions.clear();
        }
        self.ranges.entry((found.end, found.start)).or_insert(found.start);
    }
}
