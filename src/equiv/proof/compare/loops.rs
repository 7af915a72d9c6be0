//! Pairs a loop of B with one of A, by induction on the trips.
//!
//! Carried leaves that start alike are assumed to be equal. One trip of both bodies is matched on that assumption, the
//! classes whose members then part are split, and so on until none is: van Eijk's method for sequential circuits.

use super::steps::{Comparison, Region};
use super::values::Relation;
use crate::equiv::proof::gap::{Cause, Gap};
use crate::equiv::proof::terms::{Leaf, Sort, Term};
use crate::equiv::proof::trace::{Carried, Loop, Step, StepKind};
use crate::equiv::verdict::Side;

/// How many classes are tried for a leaf of B whose value is not the very same as theirs.
const CANDIDATES: usize = 8;

/// A carried leaf, with its values in the variables that both sides share.
#[derive(Clone, Copy)]
struct Member<'t> {
    carried: &'t Carried,
    first: Leaf,
    next: Leaf,
}

/// Leaves of each side that are equal at the start of every trip.
type Class<'t> = [Vec<Member<'t>>; 2];

impl Comparison<'_> {
    /// Pairs the loop `step` of B with the one that A has come to, or shows that it does nothing.
    pub fn take_loop(&mut self, steps: &mut &[Step], step: &Step, region: &mut Region) -> Result<(), Gap> {
        let (mark, mut gap) = (self.mark(), Cause::Loop.at(Side::B, step.inst));
        let StepKind::Loop(second) = &step.kind else { return Err(gap) };
        if let Some((Step { kind: StepKind::Loop(first), guard, .. }, rest)) = steps.split_first() {
            if !first.surely_ends() && !second.surely_ends() {
                self.settle_doubts(region)?;
            }
            let guards = [self.translate(Side::A, *guard), self.translate(Side::B, step.guard)];
            match self.pair([first, second], guards, gap) {
                Ok(()) => {
                    *steps = rest;
                    self.offer_up_to_loop(steps, region);
                    return Ok(());
                }
                Err(failure) => gap = self.blame(failure),
            }
            self.undo(mark);
        }
        let guard = self.translate(Side::B, step.guard);
        if second.is_idle() || self.matcher.entails(guard, Term::never()) {
            return Ok(());
        }
        self.differences.push(guard);
        self.suspect(gap);
        Err(gap)
    }

    fn pair(&mut self, loops: [&Loop; 2], [guard, its_guard]: [Term; 2], mismatch: Gap) -> Result<(), Gap> {
        if !self.matcher.relates(guard, its_guard, Term::always(), Relation::Equal) {
            self.note_difference(guard, its_guard, Term::always());
            return Err(mismatch);
        }
        let members = Side::BOTH.map(|side| {
            let member = |carried| Member {
                carried,
                first: self.translate_leaf(side, carried.first, guard),
                next: carried.next,
            };
            loops[side].carried.iter().map(member).collect()
        });
        let mut classes = self.split(members, |member| member.first, guard);
        let mark = self.mark();
        let repeats = loop {
            classes.iter().for_each(|class| self.assume_equal(class));
            self.region(loops.map(|repeated| &repeated.body[..]))?;
            let repeats = Side::BOTH.map(|side| self.translate(side, loops[side].repeats));
            if !self.matcher.relates(repeats[Side::A], repeats[Side::B], Term::always(), Relation::Equal) {
                self.note_difference(repeats[Side::A], repeats[Side::B], Term::always());
                return Err(mismatch);
            }
            let count = classes.len();
            classes = classes.into_iter().flat_map(|class| self.after_trip(class, repeats)).collect();
            if classes.len() == count {
                break repeats[Side::A];
            }
            self.undo(mark);
        };
        for class in &classes {
            self.check_class(class, [guard, repeats], mismatch)?;
        }
        if !loops.iter().any(|repeated| repeated.surely_ends()) {
            for (&a, &b) in loops[Side::A].memory.iter().zip(&loops[Side::B].memory) {
                let (a, b) = (self.translate(Side::A, a), self.translate(Side::B, b));
                if !self.matcher.relates(a, b, guard, Relation::Equal) {
                    return Err(mismatch);
                }
            }
        }
        // From here on, the variables stand for the last trip.
        let has_left = self.matcher.graph.not(repeats);
        self.matcher.assume(has_left);
        Ok(())
    }

    /// Puts one variable in place of all those of `class`.
    fn assume_equal(&mut self, class: &Class) {
        let current = |member: &Member| member.carried.current;
        let Some(model) = class.iter().flatten().map(current).next() else { return };
        class[Side::A].iter().take(1).for_each(|member| self.assume_bounds(member.carried));
        let taint = class[Side::A].iter().map(|member| current(member).taint).max();
        for side in Side::BOTH {
            for own in class[side].iter().map(current) {
                self.substitutions[side].bind(own.term, model.term);
                if let Some(taint) = taint.filter(|_| own.taint != Term::clean()) {
                    self.substitutions[side].bind(own.taint, taint);
                }
            }
        }
    }

    /// A leaf has only bits that its first value or a next one can have, and a counter keeps the low zeros that its
    /// start and its step share.
    fn assume_bounds(&mut self, Carried { current, first, next }: &Carried) {
        let graph = &mut *self.matcher.graph;
        let sort @ Sort::Bits(_) = graph.sort(current.term) else { return };
        let step = graph.subtract(next.term, current.term);
        let [first, next, step] = [first.term, next.term, step].map(|term| graph.bounds(term));
        let aligned = u64::MAX.checked_shl((first.may_be_set | step.may_be_set).trailing_zeros()).unwrap_or(0);
        let others = graph.masked(current.term, !(aligned & (first.may_be_set | next.may_be_set)));
        let [zero, max] = [0, first.max.max(next.max)].map(|bits| graph.constant(sort, bits));
        for fact in [graph.equal(others, zero), graph.at_most(false, current.term, max)] {
            self.matcher.assume(fact);
        }
    }

    fn after_trip<'t>(&mut self, mut class: Class<'t>, repeats: [Term; 2]) -> Vec<Class<'t>> {
        for side in Side::BOTH {
            for member in &mut class[side] {
                member.next = self.translate_leaf(side, member.carried.next, repeats[side]);
            }
        }
        self.split(class, |member| member.next, repeats[Side::A])
    }

    /// The classes of `members` that have the same `value` where `context` holds.
    fn split<'t>(&mut self, [of_a, of_b]: Class<'t>, value: fn(&Member) -> Leaf, context: Term) -> Vec<Class<'t>> {
        let mut classes: Vec<(Term, Class)> = Vec::new();
        let mut strays = Vec::new();
        for (side, members) in [(Side::A, of_a), (Side::B, of_b)] {
            for member in members {
                let term = value(&member).term;
                self.matcher.graph.spend(classes.len() / 16);
                match classes.iter_mut().find(|(its, _)| *its == term) {
                    Some((_, class)) => class[side].push(member),
                    None if side == Side::A => classes.push((term, [vec![member], Vec::new()])),
                    None => strays.push(member),
                }
            }
        }
        let shared = classes.len();
        for member in strays {
            let (term, graph) = (value(&member).term, &mut *self.matcher.graph);
            graph.spend(shared);
            let mut order: Vec<usize> =
                (0..shared).filter(|&at| graph.sort(classes[at].0) == graph.sort(term)).collect();
            order.sort_by_key(|&at| {
                let (its, [of_a, of_b]) = &classes[at];
                (graph.is_undefined(*its), of_b.len() >= of_a.len(), graph.unlikeness(*its, term))
            });
            let likeliest = order.first().copied();
            let mut order = order.into_iter().take(CANDIDATES);
            match order.find(|&at| self.matcher.relates(classes[at].0, term, context, Relation::Refined)) {
                Some(at) => classes[at].1[Side::B].push(member),
                None => {
                    if let Some(at) = likeliest {
                        self.note_difference(classes[at].0, term, context);
                    }
                    classes.push((term, [Vec::new(), vec![member]]));
                }
            }
        }
        classes.into_iter().map(|(_, class)| class).collect()
    }

    /// Checks what the induction has taken for granted of a class that no longer splits.
    fn check_class(&mut self, [of_a, of_b]: &Class, contexts: [Term; 2], mismatch: Gap) -> Result<(), Gap> {
        let Some(chosen) = of_b.first() else { return Ok(()) };
        let Some(model) = of_a.first() else {
            self.suspect(Gap { cause: Cause::Result, ..mismatch });
            return Ok(());
        };
        let values: [fn(&Member) -> Leaf; 2] = [|member| member.first, |member| member.next];
        for (value, context) in values.into_iter().zip(contexts) {
            let taint = self.matcher.graph.taint_of(&of_a.iter().map(value).collect::<Vec<_>>());
            for member in of_b {
                // Where A's value is undefined, B's leaves may not each make something else of it.
                if !self.matcher.relates(value(chosen).term, value(member).term, context, Relation::Equal) {
                    return Err(mismatch);
                }
                if !self.covers(Leaf { taint, ..value(model) }, value(member).taint, context) {
                    return Err(Gap { cause: Cause::Taint, ..mismatch });
                }
            }
        }
        Ok(())
    }
}
