//! Shows that B has no undefined behaviour where A has none.

use super::steps::{CANDIDATES, Comparison, Region};
use super::values::Relation;
use crate::base::Id;
use crate::equiv::proof::gap::{Cause, Gap};
use crate::equiv::proof::sat;
use crate::equiv::proof::terms::{Leaf, Term};
use crate::equiv::proof::trace::Hazard;
use crate::equiv::verdict::Side;

/// How many of A's requirements around the latest match are looked through for another form of one of B's.
const WINDOW: usize = 512;

impl Comparison<'_> {
    fn translate_hazard(&mut self, side: Side, hazard: Hazard) -> Hazard {
        match hazard {
            Hazard::Unless(term) => Hazard::Unless(self.translate(side, term)),
            Hazard::Uniform(term) => Hazard::Uniform(self.translate(side, term)),
            Hazard::Decides(term) => Hazard::Decides(self.translate(side, term)),
        }
    }

    pub fn offer_hazard(&mut self, hazard: Hazard, guard: Term, region: &mut Region) {
        let (ledger, term) = match self.translate_hazard(Side::A, hazard) {
            Hazard::Unless(condition) => {
                if condition == Term::never() {
                    let is_avoided = self.matcher.graph.not(guard);
                    self.matcher.assume(is_avoided);
                }
                (&mut self.required, condition)
            }
            Hazard::Uniform(term) => (&mut region.uniform, term),
            Hazard::Decides(taint) => (&mut self.branches, taint),
        };
        for form in [term, self.matcher.graph.settle(term, guard)] {
            if ledger.positions(form).last().is_none_or(|&at| ledger[at] != guard) {
                ledger.push(form, guard);
            }
        }
    }

    /// Notes a hazard of B, unless A has been seen to have the very same.
    pub fn doubt(&mut self, hazard: Hazard, guard: Term, inst: Id, region: &mut Region) {
        let hazard = self.translate_hazard(Side::B, hazard);
        if !self.is_offered(hazard, guard, region) && !self.follows(hazard, guard, region) {
            region.doubts.push((hazard, guard, inst));
        }
    }

    pub fn settle_doubts(&mut self, region: &mut Region) -> Result<(), Gap> {
        for (hazard, guard, inst) in std::mem::take(&mut region.doubts) {
            if !self.is_offered(hazard, guard, region) && !self.follows(hazard, guard, region) {
                let safe = if let Hazard::Unless(condition) = hazard { condition } else { Term::never() };
                self.note_difference(Term::always(), safe, guard);
                let cause = if matches!(hazard, Hazard::Decides(_)) { Cause::Taint } else { Cause::Hazard };
                return Err(cause.at(Side::B, inst));
            }
        }
        Ok(())
    }

    fn is_offered(&mut self, hazard: Hazard, guard: Term, region: &Region) -> bool {
        let graph = &mut *self.matcher.graph;
        let (ledger, term) = match hazard {
            Hazard::Unless(condition) => (&self.required, condition),
            Hazard::Uniform(term) => (&region.uniform, term),
            Hazard::Decides(taint) => (&self.branches, taint),
        };
        let mut offered = Term::never();
        for form in [term, graph.settle(term, guard)] {
            if graph.bits(form).is_some() && form != Term::never() {
                return true;
            }
            let positions = ledger.positions(form);
            graph.spend(positions.len() / 16);
            let same = positions.iter().find(|&&at| ledger[at] == guard);
            for &at in same.into_iter().chain(positions) {
                // What is uniform in each of two sets of invocations need not be in both together.
                offered = if matches!(hazard, Hazard::Uniform(_)) { ledger[at] } else { graph.or(offered, ledger[at]) };
                if graph.implies(guard, offered) {
                    if matches!(hazard, Hazard::Unless(_)) && positions.len() == 1 {
                        self.latest_required = at;
                    }
                    return true;
                }
            }
        }
        guard == Term::never()
    }

    fn follows(&mut self, hazard: Hazard, guard: Term, region: &Region) -> bool {
        match hazard {
            Hazard::Unless(condition) => self.is_required(condition, guard),
            Hazard::Decides(taint) => self.covers(Leaf::clean(Term::never()), taint, guard),
            Hazard::Uniform(term) => {
                let mut offers = region.uniform.entries().to_vec();
                self.matcher.graph.spend(offers.len());
                offers.sort_by_key(|&(other, _)| self.matcher.graph.unlikeness(other, term));
                offers.into_iter().take(4 * CANDIDATES).any(|(other, its_guard)| {
                    self.matcher.relates(other, term, guard, Relation::Equal) && self.matcher.entails(guard, its_guard)
                })
            }
        }
    }

    fn is_required(&mut self, condition: Term, guard: Term) -> bool {
        let graph = &mut *self.matcher.graph;
        let settled = graph.settle(condition, guard);
        let mut case = graph.and_not(guard, settled);
        let same = [condition, settled].into_iter().flat_map(|form| self.required.positions(form));
        let offered = same.fold(Term::never(), |any, &at| graph.or(any, self.required[at]));
        if self.matcher.entails(case, offered) {
            return true;
        }
        let graph = &mut *self.matcher.graph;
        case = graph.and_not(case, offered);
        let window =
            self.latest_required.saturating_sub(WINDOW)..self.required.len().min(self.latest_required + WINDOW);
        graph.spend(window.len());
        let mut offers: Vec<(Term, Term)> = self.required.entries()[window].to_vec();
        let is_arithmetic = sat::can_reason_about(graph, settled);
        offers.retain(|&(other, its_guard)| {
            let is_alike = graph.operator(other) == graph.operator(settled)
                || is_arithmetic && sat::can_reason_about(graph, other);
            is_alike && graph.and(case, its_guard) != Term::never()
        });
        offers.sort_by_key(|&(other, _)| graph.unlikeness(other, settled));
        let mut offered = Term::never();
        offers.into_iter().take(CANDIDATES).any(|(other, its_guard)| {
            // If B fails here, then so does A.
            let within = self.matcher.graph.and(case, its_guard);
            let other = self.matcher.graph.settle(other, within);
            let fails = self.matcher.graph.not(other);
            self.matcher.entails(within, fails) && {
                offered = self.matcher.graph.or(offered, its_guard);
                self.matcher.entails(case, offered)
            }
        })
    }
}
