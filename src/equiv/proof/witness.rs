//! Inputs on which the modules may differ, or that may lead to a store, for the trials to try.
//!
//! A witness is only a guess: it is a model of one condition, for the first invocation on the first trip of each loop,
//! with all that is not integer arithmetic left free. Nothing rests on it until the interpreter has confirmed it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::sat::{self, Model};
use super::symbolic::Places;
use super::terms::{Graph, Link, Operator, Substitution, Term};
use super::trace::{Step, StepKind, Trace};
use crate::exec::Resource;

/// How many places where the proof stopped, and how many guards of effects, are asked about.
const DIFFERENCES: usize = 4;
const GUARDS: usize = 6;
/// Small numbers are tried first, since most inputs are sizes and indexes.
const WIDTHS: [u32; 4] = [5, 9, 14, 64];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// By `SpecId`.
    pub specialization: BTreeMap<u32, u64>,
    /// By resource and index.
    pub words: BTreeMap<(Resource, u64), u32>,
}

/// `differences` are conditions on which the traces were not shown to agree.
pub fn find(graph: &mut Graph, places: &Places, traces: &[Trace; 2], differences: &[Term]) -> Vec<Witness> {
    let mut finder = Finder { graph, places, first_trip: Substitution::default(), carried: FxHashMap::default() };
    let mut guards = Vec::new();
    traces.iter().for_each(|trace| finder.visit(&trace.steps, &mut guards));
    let (mut witnesses, mut seen) = (Vec::new(), FxHashSet::default());
    guards.reverse();
    guards.retain(|&guard| seen.insert(guard));
    let spread = guards.len().div_ceil(GUARDS).max(1);
    let guards: Vec<Term> = guards.into_iter().step_by(spread).map(|guard| finder.on_first_trip(guard)).collect();

    // A difference shows only if the invocation goes on to some effect.
    let any_effect = guards.iter().take(2).fold(Term::never(), |any, &guard| finder.graph.or(any, guard));
    seen.clear();
    for &difference in differences.iter().filter(|&&difference| seen.insert(difference)).take(DIFFERENCES) {
        let difference = finder.on_first_trip(difference);
        let shows = finder.graph.and(difference, any_effect);
        witnesses.extend(finder.solve(shows).or_else(|| finder.solve(difference)));
    }
    witnesses.extend(guards.into_iter().filter_map(|guard| finder.solve(guard)));
    let mut distinct = Vec::new();
    for witness in witnesses {
        if witness != Witness::default() && !distinct.contains(&witness) {
            distinct.push(witness);
        }
    }
    distinct
}

struct Finder<'a> {
    graph: &'a mut Graph,
    places: &'a Places,
    first_trip: Substitution,
    /// For the variable of each carried leaf: its first value, and when its loop repeats.
    carried: FxHashMap<Term, [Term; 2]>,
}

impl Finder<'_> {
    fn visit(&mut self, steps: &[Step], guards: &mut Vec<Term>) {
        for step in steps {
            match &step.kind {
                StepKind::Event(_) => guards.push(step.guard),
                StepKind::Hazard(_) => {}
                StepKind::Loop(repeated) => {
                    for carried in &repeated.carried {
                        let first = self.first_trip.apply(self.graph, carried.first.term);
                        self.first_trip.bind(carried.current.term, first);
                        self.carried.insert(carried.current.term, [carried.first.term, repeated.repeats]);
                    }
                    self.visit(&repeated.body, guards);
                }
            }
        }
    }

    /// `goal` on the first trip of the loops around it. An earlier loop that it depends on must end on its first.
    fn on_first_trip(&mut self, mut goal: Term) -> Term {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![goal]);
        while let Some(term) = pending.pop().filter(|_| !self.graph.is_spent()) {
            self.graph.spend(1);
            pending.extend(self.graph.args(term).iter().filter(|&&arg| seen.insert(arg)));
            if let Some(&[first, repeats]) = self.carried.get(&term) {
                pending.extend(seen.insert(first).then_some(first));
                let has_ended = self.graph.and_not(goal, repeats);
                if has_ended != Term::never() {
                    goal = has_ended;
                }
            }
        }
        self.first_trip.apply(self.graph, goal)
    }

    /// The constants of a shader must suit each other, so their defaults are tried first.
    fn solve(&mut self, goal: Term) -> Option<Witness> {
        let mut goals = [true, false].map(|keeps_defaults| self.for_first_invocation(goal, keeps_defaults)).to_vec();
        goals.dedup();
        let mut attempts = goals.into_iter().flat_map(|goal| WIDTHS.map(|width| (goal, width)));
        let model = attempts.find_map(|(goal, width)| sat::satisfy(self.graph, goal, width))?;
        Some(self.inputs_of(&model))
    }

    fn for_first_invocation(&mut self, goal: Term, keeps_defaults: bool) -> Term {
        let (mut known, mut seen, mut pending) = (Substitution::default(), FxHashSet::default(), vec![goal]);
        while let Some(term) = pending.pop().filter(|_| !self.graph.is_spent()) {
            self.graph.spend(1);
            let address = self.graph.matches(term, Operator::Load).map(|[_, address]| self.graph.root(address));
            if address.and_then(|root| self.places.roots.get(&root)).is_some_and(|root| root.is_position) {
                known.bind(term, self.graph.constant(self.graph.sort(term), 0));
            } else if keeps_defaults && self.graph.is_application(term, "specialization") {
                known.bind(term, self.graph.args(term)[0]);
            } else {
                pending.extend(self.graph.args(term).iter().filter(|&&arg| seen.insert(arg)));
            }
        }
        known.apply(self.graph, goal)
    }

    fn inputs_of(&self, model: &Model) -> Witness {
        let mut witness = Witness::default();
        for (&term, &bits) in model {
            if let Some(&[spec_id]) = self.graph.words_of(term, "specialization") {
                witness.specialization.insert(spec_id, bits);
            } else if let Some((resource, offset)) = self.location(term, model) {
                for (at, byte) in (offset..).zip(bits.to_le_bytes()).take(self.graph.sort(term).width() as usize / 8) {
                    *witness.words.entry((resource, at / 4)).or_default() |= u32::from(byte) << (at % 4 * 8);
                }
            }
        }
        witness
    }

    /// The buffer and the offset that `term` is loaded from.
    fn location(&self, term: Term, model: &Model) -> Option<(Resource, u64)> {
        let [_, address] = self.graph.matches(term, Operator::Load)?;
        let resource = self.places.roots.get(&self.graph.root(address))?.resource?;
        let component = u64::from(self.graph.sort(term).width() / 8);
        let bytes = |(link, index): (Link, Option<Term>)| match (link, index) {
            (Link::Member { layout, .. }, _) => self.graph.distances.get(&layout).copied(),
            (Link::Index { layout, .. }, Some(index)) => {
                let index = self.graph.bits(index).or_else(|| model.get(&index).copied())?;
                index.checked_mul(self.graph.distances.get(&layout).copied().unwrap_or(component))
            }
            _ => None,
        };
        let offset = self.graph.hops(address).into_iter().try_fold(0_u64, |sum, hop| sum.checked_add(bytes(hop)?))?;
        u32::try_from(offset).is_ok().then_some((resource, offset))
    }
}
