//! Loops: evaluated trip by trip if they have a known bound, and else summarized as one trip over variables.
//!
//! Which leaves are variables is found optimistically: at first none, and then each that a trip is seen to change.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::control::{Exits, Target};
use super::evaluator::{Cell, Edge, Evaluator, Result, Unrolling};
use crate::equiv::proof::gap::Cause;
use crate::equiv::proof::subject::Outline;
use crate::equiv::proof::terms::{Leaf, Sort, Substitution, Term};
use crate::equiv::proof::trace::{Carried, Loop, StepKind};
use crate::ir::BlockRef;
use crate::ir::views::LoopMerge;
use crate::spec::LoopControl;

/// The most trips that are evaluated one by one.
const MAX_MARKED_TRIPS: usize = 1024;
const MAX_UNMARKED_TRIPS: usize = 64;

struct Trip {
    back: Option<Edge>,
    exits: Exits,
}

/// The leaves that change, by their cell and their position in it.
type Varying = BTreeMap<(Cell, usize), Carried>;

impl<'a> Evaluator<'a> {
    pub(super) fn repeat(&mut self, outline: &'a Outline, header: BlockRef, entry: Edge) -> Result<Exits> {
        let start = self.steps.len();
        let first = self.trip(outline, header, entry.clone())?;
        let Some(back) = &first.back else { return Ok(first.exits) };
        let first_steps = self.steps.split_off(start);

        let mut varying = Varying::new();
        self.note_changes(&entry, back, &mut varying);
        let (general, trip) = loop {
            let general = self.generalize(&entry, &varying);
            let trip = self.trip(outline, header, general.clone())?;
            if !trip.back.as_ref().is_some_and(|back| self.note_changes(&entry, back, &mut varying)) {
                break (general, trip);
            }
            self.steps.truncate(start);
        };
        let body = self.steps.split_off(start);
        let carried: Vec<Carried> = varying.into_values().collect();
        let repeats = trip.back.map_or(Term::never(), |back| back.guard);

        let merge = outline.function.blocks[header].merge;
        let control = merge.and_then(|merge| self.module.view(merge)).map(|LoopMerge { control, .. }| control);
        let is_marked = control.is_some_and(|control| control.intersects(LoopControl::UNROLL));
        let test = self.graph.simplify(repeats, entry.guard);
        let bound = self.bound(&carried, test, if is_marked { MAX_MARKED_TRIPS } else { MAX_UNMARKED_TRIPS });
        if let Some(bound) = bound {
            *if is_marked { &mut self.met_marked_loop } else { &mut self.met_unmarked_loop } = true;
            // A test before the body makes two trips of one.
            if bound <= 2 || self.unrolling == Unrolling::All || is_marked && self.unrolling == Unrolling::Marked {
                self.steps.extend(first_steps);
                return self.unroll(outline, header, first, bound);
            }
        }
        let ends = bound.is_some() || carried.iter().any(|counter| self.counts_to_exit(counter, test));
        let states = general.cells.iter().filter(|(cell, _)| matches!(cell, Cell::Memory(_)));
        let memory = states.map(|(_, state)| state[0].term).collect();
        (self.inst, self.guard) = (merge.unwrap_or(self.inst), entry.guard);
        self.step(StepKind::Loop(Loop { carried, body, repeats, ends, memory }));
        Ok(self.after_last_trip(entry.guard, trip.exits))
    }

    fn trip(&mut self, outline: &'a Outline, header: BlockRef, entry: Edge) -> Result<Trip> {
        self.spend(entry.cells.len() / 2)?;
        let mut exits = self.region(outline, Some(header), entry)?;
        let backs = exits.extract_if(.., |exit| exit.0 == Target::Block(header)).map(|exit| exit.1).collect();
        Ok(Trip { back: self.join(backs)?, exits })
    }

    fn unroll(&mut self, outline: &'a Outline, header: BlockRef, first: Trip, bound: usize) -> Result<Exits> {
        let Trip { mut back, mut exits } = first;
        // The first trip has been made. Some more will do no harm, and evaluation may be slower to see the end.
        for _ in 0..=bound {
            let Some(mut edge) = back else { return Ok(exits) };
            for (_, value) in edge.cells.iter_mut().filter(|(_, value)| value.len() == 1) {
                let settled = self.graph.settle(value[0].term, edge.guard);
                if settled != value[0].term && self.graph.bits(settled).is_some() {
                    *value = Rc::new([Leaf { term: settled, ..value[0] }]);
                }
            }
            let mut trip = self.trip(outline, header, edge)?;
            exits.append(&mut trip.exits);
            back = trip.back;
        }
        Err(Cause::Unsupported("a loop whose bound does not show in its trips"))
    }

    /// Notes what `back` brings to the next trip, and says whether that needs a more general start.
    fn note_changes(&mut self, entry: &Edge, back: &Edge, varying: &mut Varying) -> bool {
        let mut has_grown = false;
        for (&cell, value) in &back.cells {
            let before = match entry.cells.get(&cell) {
                Some(before)
                    if Rc::ptr_eq(before, value) && varying.range((cell, 0)..=(cell, usize::MAX)).count() == 0 =>
                {
                    continue;
                }
                Some(before) => Rc::clone(before),
                None if matches!(cell, Cell::Variable(_)) => self.undefined_like(value),
                None => continue,
            };
            self.graph.spend(value.len());
            for (at, (&first, &next)) in before.iter().zip(value.iter()).enumerate() {
                let next = self.graph.settle_leaf(next, back.guard);
                if !varying.contains_key(&(cell, at)) && next == self.graph.settle_leaf(first, back.guard) {
                    continue;
                }
                let carried = varying.entry((cell, at)).or_insert_with(|| {
                    has_grown = true;
                    Carried { current: Leaf::clean(self.graph.variable(self.graph.sort(first.term))), first, next }
                });
                carried.next = next;
                if carried.current.taint == Term::clean() && [first.taint, next.taint] != [Term::clean(); 2] {
                    carried.current.taint = self.graph.variable(Sort::Taint);
                    has_grown = true;
                }
            }
        }
        has_grown
    }

    /// The start of any trip.
    fn generalize(&mut self, entry: &Edge, varying: &Varying) -> Edge {
        let mut general = entry.clone();
        for (&(cell, at), carried) in varying {
            if let (Cell::Variable(variable), false) = (cell, general.cells.contains_key(&cell)) {
                general
                    .cells
                    .extend(self.module.pointee(variable).and_then(|ty| Some((cell, self.undefined(ty).ok()?))));
            }
            if let Some(value) = general.cells.get_mut(&cell) {
                Rc::make_mut(value)[at] = carried.current;
            }
        }
        general
    }

    /// The most trips that the loop can begin, if the leaves that are constant on each trip show that.
    fn bound(&mut self, carried: &[Carried], repeats: Term, limit: usize) -> Option<usize> {
        let mut known: Vec<(&Carried, Term)> = carried.iter().map(|carried| (carried, carried.first.term)).collect();
        for trips in 1..=limit + 1 {
            known.retain(|&(_, value)| self.graph.bits(value).is_some());
            let mut values = Substitution::default();
            known.iter().for_each(|&(carried, value)| values.bind(carried.current.term, value));
            match values.apply(self.graph, repeats) {
                test if test == Term::never() => return Some(trips),
                test if test == repeats => return None,
                _ => {}
            }
            known.iter_mut().for_each(|(carried, value)| *value = values.apply(self.graph, carried.next.term));
        }
        None
    }

    /// Whether `counter` comes to a value for which the loop does not repeat. With a step of an odd number times
    /// `2^k`, it comes to every value that has the lowest `k` bits of its first.
    fn counts_to_exit(&mut self, counter: &Carried, repeats: Term) -> bool {
        let sort @ Sort::Bits(_) = self.graph.sort(counter.current.term) else { return false };
        let step = self.graph.subtract(counter.next.term, counter.current.term);
        let Some(step) = self.graph.bits(step).filter(|&step| step != 0) else { return false };
        let fixed = (1 << step.trailing_zeros()) - 1;
        let low = self.graph.masked(counter.first.term, fixed);
        let is_exit = |this: &mut Self, extreme: u64, low: u64| {
            let mut values = Substitution::default();
            values.bind(counter.current.term, this.graph.constant(sort, extreme & !fixed | low));
            values.apply(this.graph, repeats) == Term::never()
        };
        let lows = match self.graph.bits(low) {
            Some(low) => low..=low,
            None if fixed < MAX_MARKED_TRIPS as u64 => 0..=fixed,
            None => return false,
        };
        let extremes = [sort.mask(), sort.mask() >> 1, 0, sort.sign_bit()];
        extremes.into_iter().any(|extreme| lows.clone().all(|low| is_exit(self, extreme, low)))
    }

    /// On the last trip some exit is taken, so their guards need only tell them apart.
    fn after_last_trip(&mut self, entered: Term, mut exits: Exits) -> Exits {
        let mut care = exits.iter().fold(Term::never(), |any, exit| self.graph.or(any, exit.1.guard));
        let mut rest = entered;
        for (_, edge) in &mut exits {
            let condition = self.graph.simplify(edge.guard, care);
            care = self.graph.and_not(care, edge.guard);
            edge.guard = self.graph.and(rest, condition);
            rest = self.graph.and_not(rest, condition);
        }
        exits.retain(|exit| exit.1.guard != Term::never());
        exits
    }
}
