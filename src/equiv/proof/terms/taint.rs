//! Values, and how they may differ from their terms.
//!
//! A taint is the set of sources of poison, undefined bits and lost precision that reach a value, each under its
//! condition. It is tracked apart from the term, so that `x * 0` can be 0 and still be poison if `x` is. A proof never
//! makes use of a taint: it only requires that B's is within A's.

use std::rc::Rc;

use super::graph::{Flaw, Graph, Operator, Sort, Term};

/// A number, a boolean, or anything that is not taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leaf {
    pub term: Term,
    pub taint: Term,
}

/// The leaves of a value, in the order of its type.
pub type Value = Rc<[Leaf]>;

impl Leaf {
    pub fn clean(term: Term) -> Self {
        Self { term, taint: Term::clean() }
    }
}

impl Graph {
    pub fn source(&mut self, flaw: Flaw, origin: &[Term]) -> Term {
        self.make(Operator::Source(flaw), Sort::Taint, origin)
    }

    /// The taint of `value` once it may be cut to a lower precision, which its sign does not affect.
    pub fn cut(&mut self, value: Term) -> Term {
        let can_lose =
            matches!(self.sort(value), Sort::Bits(_)) && self.bits(value) != Some(0) && !self.is_undefined(value);
        if can_lose { self.source(Flaw::Cut, &[self.unsigned(value)]) } else { Term::clean() }
    }

    pub fn poison_unless(&mut self, has_value: Term) -> Term {
        if has_value == Term::always() { Term::clean() } else { self.source(Flaw::Poison, &[has_value]) }
    }

    /// The poison that the operation which gave `result` may make, on a condition that is not known.
    pub fn poison_of(&mut self, result: Term) -> Term {
        let has_value = self.apply("is a value", &[], Sort::Bool, &[result]);
        self.poison_unless(has_value)
    }

    pub fn undefined_leaf(&mut self, sort: Sort) -> Leaf {
        Leaf { term: self.undefined(sort), taint: self.source(Flaw::Undefined, &[]) }
    }

    pub fn union(&mut self, a: Term, b: Term) -> Term {
        let (older, younger) = (a.min(b), a.max(b));
        let is_within = self.matches::<2>(younger, Operator::Union).is_some_and(|parts| parts.contains(&older));
        if older == Term::clean() || older == younger || is_within {
            return younger;
        }
        self.make(Operator::Union, Sort::Taint, &[older, younger])
    }

    pub fn taint_of<'a>(&mut self, leaves: impl IntoIterator<Item = &'a Leaf>) -> Term {
        leaves.into_iter().fold(Term::clean(), |all, leaf| self.union(all, leaf.taint))
    }

    pub fn tainted(&mut self, leaf: Leaf, more: Term) -> Leaf {
        Leaf { taint: self.union(leaf.taint, more), ..leaf }
    }

    pub fn decides(&mut self, taint: Term) -> Term {
        if taint == Term::clean() || self.operator(taint) == Operator::Decides {
            return taint;
        }
        self.make(Operator::Decides, Sort::Taint, &[taint])
    }

    /// The side that is not taken passes on no taint.
    pub fn choose(&mut self, condition: Term, yes: Leaf, no: Leaf) -> Leaf {
        Leaf { term: self.choice(condition, yes.term, no.term), taint: self.choice(condition, yes.taint, no.taint) }
    }
}
