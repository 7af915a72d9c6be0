//! Matches the steps of two traces, and then their results.

use rustc_hash::FxHashSet;

use super::ledger::Ledger;
use super::values::{Matcher, Relation};
use crate::base::Id;
use crate::equiv::proof::gap::{Cause, Gap};
use crate::equiv::proof::sat;
use crate::equiv::proof::terms::{Graph, Leaf, Operator, Sort, Substitution, Term};
use crate::equiv::proof::trace::{Event, EventKind, Hazard, Step, StepKind, Trace};
use crate::equiv::verdict::Side;

/// How many steps of A are tried for one of B that is not the very same.
pub const CANDIDATES: usize = 12;

/// An event of A.
pub struct Offer {
    guard: Term,
    args: Vec<Leaf>,
    result: Term,
    /// The arguments of the first event of B that took its result. They settle what is undefined in its own.
    taken_with: Option<Vec<Leaf>>,
}

pub struct Comparison<'g> {
    pub matcher: Matcher<'g>,
    pub substitutions: [Substitution; 2],
    /// By the state before them.
    writes: Ledger<Offer>,
    /// The conditions that A requires, each with its guard.
    pub required: Ledger<Term>,
    /// The taints by which A branches, each with its guard.
    pub branches: Ledger<Term>,
    /// Where in `writes` and `required` the latest match was.
    latest_write: usize,
    pub latest_required: usize,
    /// The first write of B without a match, which is the likely cause of a later failure.
    unmatched: Option<Gap>,
    /// Conditions on which the traces were not shown to agree.
    pub differences: &'g mut Vec<Term>,
}

/// What counts only within one trip of a loop, or outside all loops, since it depends on which invocations are there.
#[derive(Default)]
pub struct Region {
    /// By their operator.
    collectives: Ledger<Offer>,
    /// What A takes to be uniform, each with its guard.
    pub uniform: Ledger<Term>,
    /// The hazards of B that A has not been seen to have yet, each with its guard.
    pub doubts: Vec<(Hazard, Term, Id)>,
}

/// How far a comparison had come.
#[derive(Clone, Copy)]
pub struct Mark {
    substitutions: [usize; 2],
    writes: usize,
    required: usize,
    branches: usize,
    facts: usize,
    unmatched: Option<Gap>,
}

/// Shows that B does nothing that A may not do, or else notes in `differences` on which conditions it may.
pub fn compare(graph: &mut Graph, traces @ [a, b]: &[Trace; 2], differences: &mut Vec<Term>) -> Result<(), Gap> {
    let mut comparison = Comparison {
        matcher: Matcher::new(graph),
        substitutions: Default::default(),
        writes: Ledger::default(),
        required: Ledger::default(),
        branches: Ledger::default(),
        latest_write: 0,
        latest_required: 0,
        unmatched: None,
        differences,
    };
    let outcome = comparison.region([&a.steps, &b.steps]).and_then(|()| comparison.results(traces));
    let outcome = outcome.and_then(|()| comparison.precision(traces)).map_err(|gap| comparison.blame(gap));
    if graph.is_spent() { Err(Cause::Budget.at(Side::B, None)) } else { outcome }
}

impl Comparison<'_> {
    pub fn mark(&self) -> Mark {
        Mark {
            substitutions: self.substitutions.each_ref().map(Substitution::mark),
            writes: self.writes.len(),
            required: self.required.len(),
            branches: self.branches.len(),
            facts: self.matcher.fact_count(),
            unmatched: self.unmatched,
        }
    }

    pub fn undo(&mut self, mark: Mark) {
        Side::BOTH.into_iter().for_each(|side| self.substitutions[side].undo(mark.substitutions[side]));
        self.writes.truncate(mark.writes);
        self.required.truncate(mark.required);
        self.branches.truncate(mark.branches);
        self.matcher.retract(mark.facts);
        (self.latest_write, self.latest_required, self.unmatched) = (mark.writes, mark.required, mark.unmatched);
    }

    pub fn blame(&self, gap: Gap) -> Gap {
        self.unmatched.unwrap_or(gap)
    }

    pub fn suspect(&mut self, gap: Gap) {
        self.unmatched.get_or_insert(gap);
    }

    /// Notes a condition on which `a` and `b` may differ. It follows them down to where they part, since the solver knows
    /// nothing of most operations on the way.
    pub fn note_difference(&mut self, mut a: Term, mut b: Term, context: Term) {
        let graph = &mut *self.matcher.graph;
        let mut condition = context;
        while a != b && graph.sort(a) == graph.sort(b) && !graph.is_spent() {
            let (operator, its) = (graph.operator(a), graph.operator(b));
            let differ = match graph.sort(a) {
                Sort::Bool => graph.xor(a, b),
                Sort::Bits(_) if [a, b].iter().any(|&term| sat::can_reason_about(graph, term)) => {
                    let equal = graph.equal(a, b);
                    graph.not(equal)
                }
                _ => Term::always(),
            };
            let is_choice = operator == Operator::Choice && its == operator;
            if differ != Term::always() && !(is_choice && graph.args(a)[0] == graph.args(b)[0]) {
                condition = graph.and(condition, differ);
                break;
            }
            let (left, right) = (graph.args(a), graph.args(b));
            let own = left.iter().filter(|x| !right.contains(x));
            let pairs = own.flat_map(|&x| right.iter().filter(|y| !left.contains(y)).map(move |&y| (x, y)));
            let pairs = pairs.take(CANDIDATES * CANDIDATES);
            let Some(next) = pairs.min_by_key(|&(x, y)| graph.unlikeness(x, y)).filter(|_| operator == its) else {
                break;
            };
            if let Some([test, yes, _]) = graph.matches(a, Operator::Choice) {
                condition = if next.0 == yes { graph.and(condition, test) } else { graph.and_not(condition, test) };
            }
            (a, b) = next;
        }
        self.differences.push(condition);
    }

    pub fn translate(&mut self, side: Side, term: Term) -> Term {
        self.substitutions[side].apply(self.matcher.graph, term)
    }

    /// The leaf in the variables that both sides share, as it is where `guard` holds.
    pub fn translate_leaf(&mut self, side: Side, leaf: Leaf, guard: Term) -> Leaf {
        let leaf = Leaf { term: self.translate(side, leaf.term), taint: self.translate(side, leaf.taint) };
        self.matcher.graph.settle_leaf(leaf, guard)
    }

    pub fn covers(&mut self, a: Leaf, b: Term, context: Term) -> bool {
        self.matcher.covers(a, b, context, self.branches.entries())
    }

    /// Matches the steps of one trip, or of the whole invocation.
    ///
    /// A's steps are offered up to its next loop, and then B's are matched up to B's next loop. So no step of B relies on
    /// one that A comes to only after a loop that may not end.
    pub fn region(&mut self, [mut a, mut b]: [&[Step]; 2]) -> Result<(), Gap> {
        let mut region = Region::default();
        self.offer_up_to_loop(&mut a, &mut region);
        while let Some((step, rest)) = b.split_first() {
            if self.matcher.graph.is_spent() {
                return Err(Cause::Budget.at(Side::B, step.inst));
            }
            let guard = self.translate(Side::B, step.guard);
            let outcome = match &step.kind {
                StepKind::Event(event) => self.take(event, guard, step.inst, &mut region),
                StepKind::Hazard(hazard) => {
                    self.doubt(*hazard, guard, step.inst, &mut region);
                    Ok(())
                }
                StepKind::Loop(_) => self.take_loop(&mut a, step, &mut region),
            };
            match outcome {
                Ok(()) => b = rest,
                Err(_) if self.pass_loop(&mut a, &mut region) => {}
                Err(gap) if step.is_write() => {
                    self.suspect(gap);
                    b = rest;
                }
                Err(gap) => return Err(gap),
            }
        }
        while self.pass_loop(&mut a, &mut region) {}
        match a.first() {
            Some(endless) => Err(Cause::Loop.at(Side::A, endless.inst)),
            None => self.settle_doubts(&mut region),
        }
    }

    pub fn offer_up_to_loop(&mut self, steps: &mut &[Step], region: &mut Region) {
        while let Some((step, rest)) = steps.split_first() {
            let guard = self.translate(Side::A, step.guard);
            match &step.kind {
                StepKind::Event(event) => self.offer(event, guard, region),
                StepKind::Hazard(hazard) => self.offer_hazard(*hazard, guard, region),
                StepKind::Loop(_) => return,
            }
            *steps = rest;
        }
    }

    /// Goes past the loop that A has come to, if it ends. What it computes then matches nothing of B.
    fn pass_loop(&mut self, steps: &mut &[Step], region: &mut Region) -> bool {
        let Some((Step { kind: StepKind::Loop(repeated), guard, .. }, rest)) = steps.split_first() else {
            return false;
        };
        let guard = self.translate(Side::A, *guard);
        if !repeated.surely_ends() && !self.matcher.entails(guard, Term::never()) {
            return false;
        }
        *steps = rest;
        self.offer_up_to_loop(steps, region);
        true
    }

    fn offer(&mut self, event: &Event, guard: Term, region: &mut Region) {
        let args: Vec<Leaf> = event.args.iter().map(|&arg| self.translate_leaf(Side::A, arg, guard)).collect();
        let is_write = event.kind == EventKind::Write;
        let offers = if is_write { &mut self.writes } else { &mut region.collectives };
        let earlier = offers.positions(args[0].term);
        self.matcher.graph.spend(earlier.len() / 4);
        match earlier.iter().find(|&&at| offers[at].args == args && (is_write || offers[at].guard == guard)) {
            Some(&at) => self.substitutions[Side::A].bind(event.result, offers[at].result),
            None => offers.push(args[0].term, Offer { guard, args, result: event.result, taken_with: None }),
        }
    }

    /// Finds the event of A that gives the result of B's `event`.
    fn take(&mut self, event: &Event, guard: Term, inst: Id, region: &mut Region) -> Result<(), Gap> {
        let args: Vec<Leaf> = event.args.iter().map(|&arg| self.translate_leaf(Side::B, arg, guard)).collect();
        let is_write = event.kind == EventKind::Write;
        let offers = if is_write { &mut self.writes } else { &mut region.collectives };
        let mut candidates = offers.positions(args[0].term).to_vec();
        self.matcher.graph.spend(candidates.len());
        if is_write {
            let near = (self.latest_write..offers.len()).take(4 * CANDIDATES).chain((0..self.latest_write).rev());
            let free = near.take(8 * CANDIDATES).filter(|&at| offers[at].taken_with.is_none());
            candidates.extend(free.filter(|&at| offers.key(at) != args[0].term));
        }
        candidates.sort_by_cached_key(|&at| {
            let Offer { args: its, guard: its_guard, taken_with, .. } = &offers[at];
            let differing = its.iter().zip(&args).filter(|(a, b)| a.term != b.term).count();
            (differing + usize::from(*its_guard != guard && !is_write) > 0, taken_with.is_some(), differing)
        });
        let likeliest =
            candidates.first().and_then(|&at| offers[at].args.iter().zip(&args).find(|(a, b)| a.term != b.term));
        let [a, b] = likeliest.map_or([Term::never(), Term::always()], |(a, b)| [a.term, b.term]);
        let mut cause = if is_write { Cause::Result } else { Cause::Event };
        for at in candidates.into_iter().take(CANDIDATES) {
            let (offer, matcher) = (&mut offers[at], &mut self.matcher);
            let (model, relation) =
                offer.taken_with.as_ref().map_or((&offer.args, Relation::Refined), |it| (it, Relation::Equal));
            let is_match = model.len() == args.len()
                && (is_write || matcher.relates(offer.guard, guard, Term::always(), Relation::Equal))
                && model.iter().zip(&args).all(|(a, b)| matcher.relates(a.term, b.term, guard, relation));
            if !is_match {
                continue;
            }
            if offer.args.iter().zip(&args).all(|(&a, b)| matcher.covers(a, b.taint, guard, self.branches.entries())) {
                offer.taken_with.get_or_insert(args);
                self.substitutions[Side::B].bind(event.result, offer.result);
                self.latest_write = if is_write { at } else { self.latest_write };
                return Ok(());
            }
            cause = Cause::Taint;
        }
        let is_dead = self.matcher.entails(guard, Term::never());
        if is_dead {
            return Ok(());
        }
        self.note_difference(a, b, guard);
        Err(cause.at(Side::B, inst))
    }

    fn results(&mut self, [a, b]: &[Trace; 2]) -> Result<(), Gap> {
        let (guard, its_guard) = (self.translate(Side::A, a.guard), self.translate(Side::B, b.guard));
        if guard == Term::never() {
            return Ok(());
        }
        if a.results.len() != b.results.len() || !self.matcher.entails(guard, its_guard) {
            self.note_difference(guard, its_guard, guard);
            return Err(Cause::Hazard.at(Side::B, None));
        }
        for (&(first, _), &(second, inst)) in a.results.iter().zip(&b.results) {
            let (first, second) =
                (self.translate_leaf(Side::A, first, guard), self.translate_leaf(Side::B, second, guard));
            if !self.matcher.relates(first.term, second.term, guard, Relation::Refined) {
                self.note_difference(first.term, second.term, guard);
                return Err(Cause::Result.at(Side::B, inst));
            }
            if !self.covers(first, second.taint, guard) {
                return Err(Cause::Taint.at(Side::B, inst));
            }
        }
        Ok(())
    }

    /// A taint cannot tell one use of a value from another. Where A computes a value at both precisions, B must keep
    /// the one of full precision, and cut it only if A does.
    fn precision(&mut self, traces: &[Trace; 2]) -> Result<(), Gap> {
        let [a, b] = traces.each_ref().map(|trace| &trace.precisions);
        if b.relaxed.is_empty() {
            return Ok(());
        }
        let mut translated = |side, terms: &mut dyn Iterator<Item = Term>| -> FxHashSet<Term> {
            terms.map(|term| self.translate(side, term)).collect()
        };
        let (exact, kept) =
            (translated(Side::A, &mut a.exact.iter().copied()), translated(Side::B, &mut b.exact.iter().copied()));
        let [relaxed, narrowed] =
            [&a.relaxed, &a.narrowed].map(|uses| translated(Side::A, &mut uses.iter().map(|it| it.0)));
        for (uses, allowed) in [(&b.relaxed, &kept), (&b.narrowed, &narrowed)] {
            for &(term, inst) in uses {
                let term = self.translate(Side::B, term);
                if exact.contains(&term) && relaxed.contains(&term) && !allowed.contains(&term) {
                    return Err(Cause::Taint.at(Side::B, inst));
                }
            }
        }
        Ok(())
    }
}
