//! Asks a SAT solver whether a condition can hold.
//!
//! Only the integer operations near the question are turned into circuits. Every other term is a word of free bits,
//! so "impossible" is a proof, while "possible" may only mean that too little was looked at.

mod circuit;
mod encoding;

use std::collections::{BTreeMap, VecDeque};

use encoding::{Encoding, is_interpreted};
use rustc_hash::FxHashSet;

use super::terms::{Graph, Operator, Sort, Term};

/// How much of a question is looked at.
struct Scope {
    /// How many operations become circuits.
    operations: usize,
    /// Whether quotients and products of two unknowns do.
    is_nonlinear: bool,
    conflicts: u32,
}

const SCOPES: [Scope; 3] = [
    Scope { operations: 12, is_nonlinear: false, conflicts: 300 },
    Scope { operations: 96, is_nonlinear: false, conflicts: 3000 },
    Scope { operations: 24, is_nonlinear: true, conflicts: 1500 },
];
const SEARCH: Scope = Scope { operations: 128, is_nonlinear: true, conflicts: 3000 };
/// How many of the latest facts are looked through.
const FACTS: usize = 256;
/// How far below an assumption's atom a term of the question may be, for it to be of use.
const RELEVANCE_DEPTH: u32 = 3;

pub fn can_reason_about(graph: &Graph, term: Term) -> bool {
    graph.bits(term).is_some() || is_interpreted(graph, term, true)
}

/// If `goal` cannot hold together with `context` and `facts`: a consequence of the context that is enough for that.
pub fn refute(graph: &mut Graph, goal: Term, context: Term, facts: &[Term]) -> Option<Term> {
    let mut has_more = true;
    let mut has_nonlinear = false;
    for scope in &SCOPES {
        if graph.is_spent() || !if scope.is_nonlinear { has_nonlinear } else { has_more } {
            continue;
        }
        let mut cone = Cone { scope, open: FxHashSet::default(), seen: FxHashSet::default(), is_cut: false };
        let roots = graph.atoms(goal);
        cone.grow(graph, roots);
        let mut assumed = context;
        let (relevant, irrelevant): (Vec<_>, _) =
            graph.atoms(context).into_iter().partition(|&it| cone.touches(graph, it));
        irrelevant.into_iter().rev().for_each(|atom| assumed = graph.forget(assumed, atom));
        let (mut premises, mut atoms) = (vec![goal, context], relevant);
        for &fact in facts.iter().rev().take(FACTS) {
            let of_fact: Vec<Term> = graph.atoms(fact).into_iter().filter(|&it| cone.touches(graph, it)).collect();
            premises.extend((!of_fact.is_empty()).then_some(fact));
            atoms.extend(of_fact);
        }
        // A fact has a guard, which only the whole context may imply.
        if premises.len() == 2 {
            premises[1] = assumed;
        }
        cone.grow(graph, atoms);
        has_more = cone.is_cut;
        has_nonlinear |=
            cone.seen.iter().any(|&it| is_interpreted(graph, it, true) && !is_interpreted(graph, it, false));
        match Encoding::new(graph, &cone.open).can_hold(&premises, scope.conflicts) {
            Some(false) => return Some(premises[1]),
            Some(true) => {}
            None => has_more = true,
        }
    }
    None
}

pub type Model = BTreeMap<Term, u64>;

/// Values for which `goal` may hold, with inputs of at most `width` bits. They include the indexes of what is loaded.
pub fn satisfy(graph: &mut Graph, goal: Term, width: u32) -> Option<Model> {
    if goal == Term::never() || graph.is_spent() {
        return None;
    }
    let mut cone = Cone { scope: &SEARCH, open: FxHashSet::default(), seen: FxHashSet::default(), is_cut: false };
    cone.grow(graph, vec![goal]);
    let addresses = cone.seen.iter().filter_map(|&term| graph.matches::<2>(term, Operator::Load));
    let mut indexes: Vec<Term> =
        addresses.flat_map(|[_, address]| graph.hops(address)).filter_map(|hop| hop.1).collect();
    indexes.sort_unstable();
    cone.grow(graph, indexes.clone());
    let mut encoding = Encoding::new(graph, &cone.open);
    encoding.search = Some(Sort::Bits(width).mask());
    indexes.into_iter().for_each(|index| _ = encoding.word(index));
    encoding.can_hold(&[goal], SEARCH.conflicts)?.then(|| encoding.model())
}

/// The terms that a question looks at.
struct Cone<'a> {
    scope: &'a Scope,
    /// Those that become circuits.
    open: FxHashSet<Term>,
    seen: FxHashSet<Term>,
    /// Whether a wider scope would open more.
    is_cut: bool,
}

impl Cone<'_> {
    fn grow(&mut self, graph: &mut Graph, roots: Vec<Term>) {
        let limit = self.open.len() + self.scope.operations + roots.len().min(self.scope.operations);
        let mut pending = VecDeque::from(roots);
        while let Some(term) = pending.pop_front() {
            graph.spend(1);
            if graph.bits(term).is_some() || self.open.contains(&term) {
                continue;
            }
            if graph.sort(term) == Sort::Bool && graph.operator(term) == Operator::Choice {
                pending.extend(graph.atoms(term));
                continue;
            }
            self.seen.insert(term);
            if is_interpreted(graph, term, self.scope.is_nonlinear) {
                if self.open.len() < limit {
                    self.open.insert(term);
                    pending.extend(graph.args(term));
                } else {
                    self.is_cut = true;
                }
            }
        }
    }

    fn touches(&self, graph: &Graph, term: Term) -> bool {
        self.is_within(graph, term, RELEVANCE_DEPTH)
    }

    fn is_within(&self, graph: &Graph, term: Term, depth: u32) -> bool {
        self.seen.contains(&term)
            || depth > 0
                && is_interpreted(graph, term, false)
                && graph.args(term).iter().any(|&arg| self.is_within(graph, arg, depth - 1))
    }
}
