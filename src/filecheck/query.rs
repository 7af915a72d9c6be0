//! Finding a pattern whose variables have their values.
//!
//! One regex for the whole finds where a match starts. Its terms are then matched one by one, because the regex engine
//! has neither back references nor POSIX's rule: the longest match, and within it the longest for each term in turn.

use std::ops::Range;
use std::rc::Rc;

use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Input, meta};
use regex_syntax::hir::Hir;
use rustc_hash::FxHashSet;

use super::regex::{Automaton, Regex, bad_regex, is_lazy};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    Text(Vec<u8>),
    Regex(Rc<Regex>),
    /// The text that the earlier term with this index matched.
    BackReference(usize),
}

/// Where each term starts, and where the last one ends.
pub struct Match(Vec<usize>);

impl Match {
    pub fn range(&self) -> Range<usize> {
        self.0[0]..self.0[self.0.len() - 1]
    }

    pub fn range_of(&self, term: usize) -> Range<usize> {
        self.0[term]..self.0[term + 1]
    }
}

pub struct Query {
    pub terms: Vec<Term>,
    /// Matches all that the terms do, and more if there is a back reference.
    pub hir: Hir,
    finder: meta::Regex,
    /// Tells the longest match. There is none if the first match that is found will do.
    automaton: Option<Automaton>,
}

impl Query {
    pub fn new(terms: Vec<Term>) -> Result<Self, String> {
        if terms.iter().all(|term| matches!(term, Term::Text(text) if text.is_empty())) {
            return Err("the pattern is empty, as its variables are".into());
        }
        let mut parts: Vec<Hir> = Vec::with_capacity(terms.len());
        for term in &terms {
            parts.push(match term {
                Term::Text(text) => Hir::literal(text.as_slice()),
                Term::Regex(regex) => regex.hir.clone(),
                Term::BackReference(index) => parts[*index].clone(),
            });
        }
        let hir = Hir::concat(parts);
        let config = meta::Config::new().utf8_empty(false).which_captures(WhichCaptures::Implicit).pool_capacity(1);
        let finder = meta::Builder::new().configure(config).build_from_hir(&hir).map_err(bad_regex)?;
        let has_one_length = hir.properties().minimum_len() == hir.properties().maximum_len();
        let automaton = if has_one_length || is_lazy(&hir) { None } else { Some(Automaton::new(&hir)?) };
        Ok(Self { terms, hir, finder, automaton })
    }

    /// The first match that lies in `part` of `text[within]`, though a longer one from there counts. As in FileCheck,
    /// `^` and `$` also match at the ends of `within`.
    pub fn find(&self, text: &[u8], within: Range<usize>, part: Range<usize>) -> Option<Match> {
        let (offset, text) = (within.start, &text[within]);
        let (mut from, end) = (part.start - offset, part.end - offset);
        while from <= end {
            let start = self.finder.find(Input::new(text).range(from..end))?.start();
            if let Some(bounds) = self.bounds_from(text, start) {
                return Some(Match(bounds.into_iter().map(|bound| offset + bound).collect()));
            }
            from = start + 1;
        }
        None
    }

    fn bounds_from(&self, text: &[u8], start: usize) -> Option<Vec<usize>> {
        let has_back_reference = self.terms.iter().any(|term| matches!(term, Term::BackReference(_)));
        let mut search = Backtracker {
            terms: &self.terms,
            text,
            goal: self.automaton.as_ref().and_then(|automaton| automaton.ends(text, start).pop()).unwrap_or(start),
            bounds: vec![start],
            tried: (!has_back_reference).then(FxHashSet::default),
            best: None,
        };
        search.extend(start);
        search.best
    }
}

struct Backtracker<'a> {
    terms: &'a [Term],
    text: &'a [u8],
    /// A match that reaches this far ends the search.
    goal: usize,
    /// Those of the terms that are matched so far.
    bounds: Vec<usize>,
    /// The terms and the places at which they were tried, unless the way there matters too.
    tried: Option<FxHashSet<(usize, usize)>>,
    best: Option<Vec<usize>>,
}

impl Backtracker<'_> {
    /// Matches the remaining terms from `at`, and says whether the search is over.
    fn extend(&mut self, at: usize) -> bool {
        let index = self.bounds.len() - 1;
        let Some(term) = self.terms.get(index) else {
            if self.best.as_ref().is_none_or(|best| best[index] < at) {
                self.best = Some(self.bounds.clone());
            }
            return at >= self.goal;
        };
        if self.tried.as_mut().is_some_and(|tried| !tried.insert((index, at))) {
            return false;
        }
        for end in self.ends(term, at) {
            self.bounds.push(end);
            if self.extend(end) {
                return true;
            }
            self.bounds.pop();
        }
        false
    }

    /// Where `term` may end, the preferred place first.
    fn ends(&self, term: &Term, at: usize) -> Vec<usize> {
        let wanted = match term {
            Term::Text(text) => text,
            Term::BackReference(index) => &self.text[self.bounds[*index]..self.bounds[index + 1]],
            Term::Regex(regex) => {
                let mut ends = regex.automaton.ends(self.text, at);
                if !is_lazy(&regex.hir) {
                    ends.reverse();
                }
                return ends;
            }
        };
        if self.text[at..].starts_with(wanted) { vec![at + wanted.len()] } else { Vec::new() }
    }
}
