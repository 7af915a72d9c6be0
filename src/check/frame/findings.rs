//! The violations of one run, as diagnostics.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::subject::Subject;
use super::verdict::{Details, Verdict, Violation};
use crate::base::{Citation, Diagnostic, Id, Place, limits};
use crate::ir::Module;

/// Keeps one more than can be shown of each rule, so that no rule hides another.
#[derive(Default)]
pub struct Findings {
    errors: Vec<Diagnostic>,
    counts: FxHashMap<&'static str, usize>,
}

impl Findings {
    pub(in crate::check) fn add(&mut self, rule: &'static str, mut error: Diagnostic) {
        let count = self.counts.entry(rule).or_default();
        *count += 1;
        if *count <= limits::ERRORS + 1 {
            let cite = || Box::new(Citation { rule, vuid: None, definitions: Vec::new() });
            error.citation.get_or_insert_with(cite);
            self.errors.push(error);
        }
    }

    /// The errors as they were found, with each rule that is broken among them.
    pub fn into_all(self) -> Vec<Diagnostic> {
        self.errors
    }

    /// The errors in the order of the file. Of rules that stumble over the same operand, only the first speaks.
    pub fn into_errors(mut self) -> Vec<Diagnostic> {
        self.errors.sort_by_key(|error| error.place);
        self.errors.dedup_by(|later, earlier| later.place == earlier.place && later.message == earlier.message);
        self.errors
    }

    pub fn into_result(self) -> Result<(), Vec<Diagnostic>> {
        if self.errors.is_empty() { Ok(()) } else { Err(self.into_errors()) }
    }
}

/// Takes the violations of one rule.
pub struct Report<'a> {
    pub(super) cx: &'a Context<'a>,
    pub(super) rule: &'static str,
    pub(super) vuid: Option<&'static str>,
    pub(super) findings: &'a mut Findings,
}

impl<'a> Report<'a> {
    /// Reports a violation at the instruction `id`.
    #[inline]
    pub fn at(&mut self, id: Id, verdict: Verdict) {
        if let Err(violation) = verdict {
            self.add(Some(id), violation);
        }
    }

    /// Reports a violation that is about the module as a whole.
    pub fn whole(&mut self, verdict: Verdict) {
        if let Err(violation) = verdict {
            self.add(None, violation);
        }
    }

    /// Holds each of `ids` that is sound to `check`.
    pub fn each(&mut self, ids: impl IntoIterator<Item = Id>, mut check: impl FnMut(&Subject<'a>) -> Verdict) {
        let cx = self.cx;
        for id in ids.into_iter().filter(|&id| cx.is_sound(id)) {
            self.at(id, check(&cx.subject(id)));
        }
    }

    #[cold]
    fn add(&mut self, asked_about: Option<Id>, violation: Violation) {
        if self.findings.counts.get(self.rule).is_some_and(|&count| count > limits::ERRORS) {
            return;
        }
        let (module, Details { message, vuid, culprit }) = (self.cx.module, *violation.0);
        let mut error = match culprit.or(asked_about) {
            Some(id) => Diagnostic::error(format!("{}: {message}", self.cx.opcode_name(id))).at(module.place(id)),
            None => Diagnostic::error(message),
        };
        let vuid = vuid.or(self.vuid.map(str::to_owned)).filter(|_| self.cx.is_vulkan());
        let definitions = culprit.or(asked_about).map(|id| definitions(module, id, &error.message)).unwrap_or_default();
        error.citation = Some(Box::new(Citation { rule: self.rule, vuid, definitions }));
        self.findings.add(self.rule, error);
    }
}

/// The places of the ids near `inst` that `message` names: its operands, their types, and the parts of those.
fn definitions(module: &Module, inst: Id, message: &str) -> Vec<Place> {
    const STEPS: usize = 3;
    const MOST_SEARCHED: usize = 256;
    const MOST_SHOWN: usize = 4;
    let (mut near, mut searched) = (vec![inst], 0);
    for _ in 0..STEPS {
        let further: Vec<Id> =
            near[searched..].iter().flat_map(|&id| module.mentions(id)).take(MOST_SEARCHED).collect();
        searched = near.len();
        near.extend(further);
    }
    let names: Vec<&str> = message.split(|c: char| !(c.is_ascii_alphanumeric() || "%_".contains(c))).collect();
    let named = near.into_iter().filter(|&id| id != inst && names.contains(&module.describe(id).as_str()));
    let mut places: Vec<Place> = named.filter_map(|id| module.place(id)).collect();
    places.sort_unstable();
    places.dedup();
    places.truncate(MOST_SHOWN);
    places
}
