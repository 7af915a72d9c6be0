//! Shows that no source of poison or of lost precision reaches B's value unless it reaches A's.

use std::collections::BTreeMap;

use super::values::{Matcher, Relation};
use crate::equiv::proof::terms::{Flaw, Graph, Leaf, Operator, Sort, Term};
use crate::equiv::verdict::Side;

/// How many of A's sources are tried as another form of one of B's.
const CANDIDATES: usize = 24;
/// How many choices are looked through for an undefined value.
const CHOICE_DEPTH: u32 = 8;

/// A part of a taint, and whether it reaches the value only by deciding a choice.
type Part = (Term, bool);

/// The condition on which each part reaches the value of each side.
#[derive(Default)]
struct Flow {
    pending: BTreeMap<Part, [Term; 2]>,
    sources: BTreeMap<Part, [Term; 2]>,
    /// How many pending parts and sources reach B's value.
    open: usize,
}

impl Flow {
    fn add(&mut self, graph: &mut Graph, part: Part, reach: [Term; 2]) {
        if part.0 != Term::clean() && reach != [Term::never(); 2] {
            let known = self.pending.entry(part).or_insert([Term::never(); 2]);
            self.open += usize::from(known[Side::B] == Term::never() && reach[Side::B] != Term::never());
            *known = Side::BOTH.map(|side| graph.or(known[side], reach[side]));
        }
    }

    /// Follows both taints from the top, so that what they share cancels before it is taken apart.
    fn follow(&mut self, graph: &mut Graph, context: Term) {
        while self.open > 0
            && !graph.is_spent()
            && let Some((part @ (taint, decides), mut reach)) = self.pending.pop_last()
        {
            graph.spend(2);
            if reach[Side::B] != Term::never() {
                self.open -= 1;
                let only_b = graph.and_not(reach[Side::B], reach[Side::A]);
                if graph.and(only_b, context) == Term::never() {
                    reach[Side::B] = Term::never();
                }
            }
            let arms = match (graph.operator(taint), graph.args(taint)) {
                (Operator::Union, &[a, b]) => [(a, decides), (b, decides)].map(|part| (part, Term::always())),
                (Operator::Decides, &[inner]) => [inner, Term::clean()].map(|part| ((part, true), Term::always())),
                (Operator::Choice, &[condition, yes, no]) => {
                    [((yes, decides), condition), ((no, decides), graph.not(condition))]
                }
                // To cut a choice is to cut what it chooses.
                (Operator::Source(Flaw::Cut), &[value])
                    if let Some([condition, yes, no]) = graph.matches(value, Operator::Choice) =>
                {
                    [((graph.cut(yes), decides), condition), ((graph.cut(no), decides), graph.not(condition))]
                }
                _ => {
                    let known = self.sources.entry(part).or_insert([Term::never(); 2]);
                    *known = Side::BOTH.map(|side| graph.or(known[side], reach[side]));
                    self.open += usize::from(reach[Side::B] != Term::never());
                    continue;
                }
            };
            for (part, condition) in arms {
                let reach = reach.map(|reach| graph.and(reach, condition));
                self.add(graph, part, reach);
            }
        }
    }
}

impl Matcher<'_> {
    /// Whether the taint `b` is within that of `a`. `branches` are the taints of what decides A's branches, each with
    /// its guard: B may choose by those too.
    pub fn covers(&mut self, a: Leaf, b: Term, context: Term, branches: &[(Term, Term)]) -> bool {
        if b == Term::clean() || a.taint == b {
            return true;
        }
        // A boolean can only decide.
        let decides = self.graph.sort(a.term) == Sort::Bool;
        let is_undefined = undefined_when(self.graph, a.term, CHOICE_DEPTH);
        let context = self.graph.and_not(context, is_undefined);
        let [a, b] = [a.taint, b].map(|taint| self.graph.settle(taint, context));
        let attempts = [&[][..], branches];
        attempts[..1 + usize::from(!branches.is_empty())].iter().any(|branches| {
            let mut flow = Flow::default();
            flow.add(self.graph, (a, decides), [Term::always(), Term::never()]);
            flow.add(self.graph, (b, decides), [Term::never(), Term::always()]);
            for &(taint, guard) in *branches {
                flow.add(self.graph, (taint, true), [guard, Term::never()]);
            }
            flow.follow(self.graph, context);
            let is_last = attempts[1].len() == branches.len();
            flow.sources.iter().all(|(&part, reach)| self.excuses(part, reach[Side::B], &flow, context, is_last))
        })
    }

    /// Whether a source that reaches B's value on the condition `reach` reaches A's then, in some form.
    fn excuses(&mut self, (source, decides): Part, reach: Term, flow: &Flow, context: Term, is_thorough: bool) -> bool {
        let operator = self.graph.operator(source);
        let reached = self.graph.and(context, reach);
        let mut case = reached;
        // Poison that decides is as bad as any.
        let counts =
            |its: bool| !its || decides || matches!(operator, Operator::Source(Flaw::Poison | Flaw::Undefined));
        let same =
            [false, true].into_iter().filter(|&its| counts(its)).filter_map(|its| flow.sources.get(&(source, its)));
        let mut excuse = same.fold(Term::never(), |any, reach| self.graph.or(any, reach[Side::A]));
        if let Some([has_value]) = self.graph.matches(source, Operator::Source(Flaw::Poison)) {
            case = self.graph.and_not(case, has_value);
        }
        if self.graph.implies(case, excuse) || !is_thorough {
            return self.graph.implies(case, excuse);
        }
        if self.entails(case, excuse) {
            return true;
        }
        let &[origin] = self.graph.args(source) else { return false };
        let others = flow.sources.iter().filter(|&(&(other, its), reach)| {
            other != source && counts(its) && reach[Side::A] != Term::never() && self.graph.operator(other) == operator
        });
        let mut others: Vec<(Term, Term)> =
            others.map(|(part, reach)| (self.graph.args(part.0)[0], reach[Side::A])).collect();
        self.graph.spend(flow.sources.len() / 4);
        others.sort_by_key(|&(other, _)| self.graph.unlikeness(other, origin));
        others.into_iter().take(CANDIDATES).any(|(other, reach)| {
            let [in_both, within] = [reached, case].map(|condition| self.graph.and(condition, reach));
            let is_same_flaw = within != Term::never()
                && (self.relates(other, origin, in_both, Relation::Refined)
                    // It is enough that A's operation has no value where B's has none.
                    || operator == Operator::Source(Flaw::Poison) && {
                        let has_none = self.graph.not(other);
                        self.entails(within, has_none)
                    });
            is_same_flaw && {
                excuse = self.graph.or(excuse, reach);
                self.entails(case, excuse)
            }
        })
    }
}

fn undefined_when(graph: &mut Graph, term: Term, depth: u32) -> Term {
    match graph.matches(term, Operator::Choice) {
        Some([condition, yes, no]) if depth > 0 && graph.sort(term) != Sort::Bool => {
            let [yes, no] = [yes, no].map(|arm| undefined_when(graph, arm, depth - 1));
            graph.choice(condition, yes, no)
        }
        _ => Term::of_bool(graph.is_undefined(term)),
    }
}
